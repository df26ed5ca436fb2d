import { ServiceClient } from '../fetch/client.ts';
import type { ServiceOptions } from '../options.ts';
import { Encoder } from '../write/encoder.ts';

/** The connections and threads of one call. */
export class Session {
  readonly client: ServiceClient;
  readonly encoder: Encoder;
  readonly options: ServiceOptions;

  constructor(url: string, options: ServiceOptions) {
    options.signal?.throwIfAborted();
    this.client = new ServiceClient(url, options);
    this.encoder = new Encoder(options.workers);
    this.options = options;
  }

  /** Closes the session when the work ends. */
  async run<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await work(this);
    } finally {
      await this.close();
    }
  }

  /** Closes the session only if the work fails. Otherwise its result does so, once it is read. */
  async open<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await work(this);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.client.close(), this.encoder.close()]);
  }
}
