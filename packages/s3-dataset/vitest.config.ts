import { testConfig } from '@lakekit/testkit/vitest-config';

export default testConfig();
