import { LakekitError } from '../errors.ts';

/** Bytes that are not JSON. Whoever knows the file or the URL adds the place. */
export class JsonSyntaxError extends LakekitError<'SYNTAX_INVALID'> {
  /** The bytes were right as far as they went, so more of them may mend it. */
  readonly isCutShort: boolean;

  constructor(problem: string, isCutShort = false) {
    const remedy = isCutShort ? 'Get the whole input again.' : 'Correct the JSON.';
    super('SYNTAX_INVALID', problem, remedy);
    this.isCutShort = isCutShort;
  }
}
