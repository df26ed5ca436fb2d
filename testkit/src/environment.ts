import { join, resolve } from 'node:path';

export const DUMMY_CREDENTIALS = { accessKeyId: 'dummykey', secretAccessKey: 'dummysecret' };

/** The discard port: a client that was given no server fails here, and reaches neither AWS nor CBS. */
const DEAD_ENDPOINT = 'http://127.0.0.1:9';

/** Variables that keep every AWS client, ours or a peer's, on loopback and off real credentials. */
export function awsEnv(endpoint = DEAD_ENDPOINT): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: DUMMY_CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: DUMMY_CREDENTIALS.secretAccessKey,
    AWS_REGION: 'us-east-1',
    AWS_DEFAULT_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
}

/** Drops the developer's own AWS and PostgreSQL settings from this process and its children. */
export function isolateEnvironment(): void {
  for (const name of Object.keys(process.env)) {
    if (/^(AWS_|PG[A-Z]|DATABASE_URL$)/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, awsEnv(), { DO_NOT_TRACK: '1', LAKEKIT_CBS_ORIGIN: DEAD_ENDPOINT });
  // Installing a server may need the developer's proxy, and talking to it must not.
  if (Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name))) {
    const exempt = `127.0.0.1,localhost,${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`;
    Object.assign(process.env, { no_proxy: exempt, NO_PROXY: exempt });
  }
}

/** A path in the folder of other people's real files, or undefined when there is none to use. */
export function conformanceData(...path: string[]): string | undefined {
  const root = process.env.LAKEKIT_CONFORMANCE_DATA;
  return root ? join(resolve(root), ...path) : undefined;
}
