import { testConfig } from '@lakekit/testkit/vitest-config';

export default { test: { ...testConfig().test, exclude: ['test/installed/**'] } };
