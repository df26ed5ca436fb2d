import type { Agent } from 'node:http';
import { proxyAgent } from './proxy.ts';

interface Pool {
  readonly maxSockets: number;
}

export interface AwsClientSettings {
  readonly maxAttempts?: number;
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly socketTimeout: number;
    readonly httpAgent: Agent | Pool;
    readonly httpsAgent: Agent | Pool;
  };
}

const CONNECT_MILLIS = 10_000;
const POOL: Pool = { maxSockets: 256 };
// The SDK cannot close a tunnel that the proxy never answers, and it would keep the process alive.
const PROXIED_POOL = { ...POOL, timeout: CONNECT_MILLIS };

/**
 * Settings for any client of the AWS SDK, which by itself ignores `HTTPS_PROXY`. Credentials, region
 * and endpoint stay with the SDK's own chain.
 */
export function awsClientSettings(): AwsClientSettings {
  return {
    ...(process.env.AWS_MAX_ATTEMPTS ? {} : { maxAttempts: 6 }),
    // The SDK has no timeout of its own, so a silent peer would hang a job for ever.
    requestHandler: {
      connectionTimeout: CONNECT_MILLIS,
      socketTimeout: 60_000,
      httpAgent: proxyAgent('http', PROXIED_POOL) ?? POOL,
      httpsAgent: proxyAgent('https', PROXIED_POOL) ?? POOL,
    },
  };
}
