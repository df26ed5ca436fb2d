import { parseType } from '@lakekit/metadata';
import { batchFromColumns } from '@lakekit/metadata/arrow';
import { columnsOf, readInt64, toArrowType, wordsOf } from '@lakekit/metadata/internal/columns';
import { RecordDecoder } from '@lakekit/metadata/json';
import type { Data, DataType, RecordBatch } from 'apache-arrow';
import { ODataError } from '../errors.ts';
import { showUrl } from '../fetch/urls.ts';
import { deriverOf, refuseOtherCodes } from './codes.ts';
import { hashKeys } from './key-hashes.ts';
import { type DecodePlan, metadataOfLayout, metadataOfPlan } from './plan.ts';
import { valueOptions } from './value-options.ts';

export type IdRange = readonly [first: number, last: number];

/** Turns rows of JSON into checked batches. A batch may hold a part of a page, or several pages. */
export class SliceDecoder {
  /** Takes the rows. */
  readonly records: RecordDecoder;
  /** Of the page that is being read, for errors. */
  url: string;
  /** The first and last value of the plan's `idField` in the batches so far. */
  ids: IdRange | undefined;
  readonly #plan: DecodePlan;

  /** @param capacity How many rows the first batch is likely to hold. */
  constructor(plan: DecodePlan, url: string, capacity: number | undefined) {
    const options = { ...valueOptions(plan, () => this.url), capacity };
    this.records = new RecordDecoder(metadataOfLayout(plan.layout), options);
    this.url = url;
    this.#plan = plan;
  }

  /** The rows since the last call, and the hashes of their keys if the plan has a `uniqueKey`. */
  flush(): { batch: RecordBatch; keys: Int32Array | undefined } {
    const [plan, url] = [this.#plan, this.url];
    const decoded = columnsOf(this.records.flush());
    const columns = new Map(plan.layout.fields.map(({ name }, at) => [name, decoded[at] as Data]));
    for (const [name, codes] of plan.where ?? []) {
      refuseOtherCodes(columns.get(name), { name, codes, url });
    }
    this.ids = extendIds(this.ids, columns.get(plan.idField ?? ''), url);
    const batch = batchFromColumns(metadataOfPlan(plan), outputColumns(plan, columns));
    const key = plan.uniqueKey?.map((name) => columns.get(name) as Data) ?? [];
    return { batch, keys: key.length > 0 ? hashKeys(key) : undefined };
  }
}

function outputColumns(plan: DecodePlan, decoded: ReadonlyMap<string, Data>): Data[] {
  const derivers = new Map<string, ReturnType<typeof deriverOf>>();
  return plan.columns.map(({ source, derivation, column, renamesFields }) => {
    const data = decoded.get(source) as Data;
    if (renamesFields) return withType(data, toArrowType(parseType(column.type as string)));
    if (!derivation) return data;
    const derive = derivers.get(source) ?? deriverOf(data);
    derivers.set(source, derive);
    return derive(derivation);
  });
}

/** The same values under a type that differs only in the names of its fields. */
function withType(data: Data, type: DataType): Data {
  const children = data.children.map((child, at) => withType(child, type.children[at]?.type));
  return data.clone(type, data.offset, data.length, data.nullCount, data.buffers, children);
}

/** The range of the ids so far and these, which must go on ascending. */
function extendIds(
  earlier: IdRange | undefined,
  ids: Data | undefined,
  url: string,
): IdRange | undefined {
  if (!ids?.length) return earlier;
  const { values, length } = ids;
  const words = values instanceof BigInt64Array ? wordsOf(values) : undefined;
  const first = earlier?.[0] ?? Number(values[0]);
  let last = earlier?.[1] ?? Number.NEGATIVE_INFINITY;
  for (let row = 0; row < length; row++) {
    const id: number = words ? readInt64(words, row * 2) : values[row];
    if (id <= last) throw idsOutOfOrder(url, last, id);
    last = id;
  }
  return [first, last];
}

export function idsOutOfOrder(url: string, earlier: number, later: number): ODataError {
  const problem = `${showUrl(url)} has the row id ${later} after ${earlier}, so rows are repeated or out of order.`;
  const details = { url: showUrl(url) };
  return new ODataError('ROWS_MISMATCH', problem, 'Try again later.', { details });
}
