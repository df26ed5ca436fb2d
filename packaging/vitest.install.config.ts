import { testConfig } from '@lakekit/testkit/vitest-config';

// These tests ask the package registry, so they are apart from `pnpm test`.
export default {
  test: {
    ...testConfig().test,
    include: ['test/installed/*.test.ts'],
    globalSetup: ['test/installed/setup.ts'],
    testTimeout: 300_000,
    maxWorkers: 2,
  },
};
