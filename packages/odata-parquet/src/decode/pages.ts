import {
  batchesToIpc,
  batchFromColumns,
  columnsOf,
  isValueError,
  readInt64,
  wordsOf,
} from '@lakekit/metadata/arrow';
import { type JsonCursor, RecordDecoder, type ValueOptions } from '@lakekit/metadata/json';
import { type Compression, loadParquetCodec, type ParquetCodec } from '@lakekit/metadata/parquet';
import type { Data, RecordBatch } from 'apache-arrow';
import { ODataError } from '../errors.ts';
import { showUrl } from '../fetch/urls.ts';
import { isAnnotation, type Layout, pathKey } from '../schema/shape.ts';
import { deriverOf } from './codes.ts';
import { type Body, readEnvelope } from './envelope.ts';
import { metadataOfFields, metadataOfPlan, type Plan } from './plan.ts';
import { mayWiden, speltDecoder } from './spellings.ts';

/** A page below both sizes would make too small a row group by itself. */
const GROUP_ROWS = 5000;
const GROUP_BYTES = 4 * 1024 * 1024;
const PLACEHOLDER = /^\s*\{\s*"__(deferred|mediaresource)"/;

export type Format = 'json' | 'ipc' | 'parquet';

/** One page, or several in a row, on the way from the service to the output. */
export interface Part {
  readonly url: string;
  readonly next?: string | undefined;
  readonly rows: number;
  /** A digest of the first row's text, by which a page that comes again is known. */
  readonly firstRow?: string | undefined;
  readonly count?: number | undefined;
  /** The first and last value of the plan's `idField`. */
  readonly ids?: readonly [number, number] | undefined;
  readonly format: Format;
  readonly bytes: Uint8Array;
}

export interface Conversion {
  readonly plan: Plan;
  /** Pages in a row. With none, the result is an empty table. */
  readonly pages: readonly Body[];
  /** With `kept`, a large page becomes Parquet, and a small one stays JSON until it has company. */
  readonly format: 'ipc' | 'parquet' | 'kept';
  readonly compression?: Compression | undefined;
  /** The layout has not been held against the pages, so a value may yet ask for a wider one. */
  readonly isTentative?: boolean;
  /** How many rows the pages are likely to hold. */
  readonly rows?: number | undefined;
}

let codec: Promise<ParquetCodec> | undefined;

export function parquetCodec(): Promise<ParquetCodec> {
  codec ??= loadParquetCodec(() => import('parquet-wasm'));
  return codec;
}

/** Decodes and encodes pages. It runs the same in a worker and in the main thread. */
export async function convertPages(conversion: Conversion): Promise<Part> {
  const { plan, pages, format, compression } = conversion;
  const url = pages[0]?.url ?? '';
  const options = { ...valueOptions(plan.layout, conversion, url), capacity: conversion.rows };
  const decoder = new RecordDecoder(metadataOfFields(plan.layout.fields), options);
  const envelopes = pages.map((page) => readEnvelope(page, decoder));
  const { next, count } = envelopes.at(-1) ?? {};
  const decoded = decoder.flush();
  const columns = new Map(plan.layout.fields.map(({ name }, at) => [name, columnsOf(decoded)[at]]));
  const rows = decoded.numRows;
  const ids = idRange(columns.get(plan.idField ?? ''), url);
  const summary = { url, next, count, rows, ids, firstRow: envelopes[0]?.firstRow };
  const json = pages[0]?.body;
  if (format === 'kept' && json && rows < GROUP_ROWS && json.length < GROUP_BYTES) {
    return { ...summary, format: 'json', bytes: json };
  }
  const metadata = metadataOfPlan(plan);
  const batch: RecordBatch = batchFromColumns(metadata, outputColumns(plan, columns));
  if (format === 'ipc') return { ...summary, format, bytes: batchesToIpc([batch]) };
  const bytes = (await parquetCodec()).encode(metadata, [batch], { compression });
  return { ...summary, format: 'parquet', bytes };
}

export interface Converted {
  readonly part: Part;
  /** The memory of the first page, unless the part still needs it. */
  readonly spent: ArrayBuffer | undefined;
}

export async function convertAndRelease(conversion: Conversion): Promise<Converted> {
  const part = await convertPages(conversion);
  const spent = part.format === 'json' ? undefined : conversion.pages[0]?.body.buffer;
  return { part, spent: spent as ArrayBuffer | undefined };
}

function valueOptions(layout: Layout, { isTentative }: Conversion, url: string): ValueOptions {
  const surprise = (what: string) => {
    const problem = `${showUrl(url)} has ${what}, which the schema of the earlier pages lacks room for.`;
    const remedy = 'Pass twoPass: true, which settles the schema after the last page.';
    return new ODataError('SCHEMA_CHANGED', problem, remedy, { details: { url: showUrl(url) } });
  };
  return {
    ignoreKey(key, cursor) {
      if (!isTentative) return holdsNoData(key, cursor);
      if (isAnnotation(key) ? !key.endsWith('nextLink') : isPlaceholder(cursor)) return true;
      throw surprise(`the property "${key}"`);
    },
    customize({ builder, path }, standard) {
      const spelling = layout.spellings.get(pathKey(path));
      const decode = speltDecoder(builder, spelling, standard);
      if (!isTentative || !mayWiden(builder.type, spelling)) return decode;
      return (cursor) => {
        try {
          decode(cursor);
        } catch (error) {
          throw isValueError(error) ? surprise(`a value in "${path.join('.')}"`) : error;
        }
      };
    },
  };
}

function holdsNoData(key: string, cursor: JsonCursor): boolean {
  return (
    isAnnotation(key) || key.startsWith('__') || isPlaceholder(cursor) || cursor.fork().skipNull()
  );
}

function isPlaceholder({ bytes, at }: JsonCursor): boolean {
  return PLACEHOLDER.test(bytes.toString('latin1', at, at + 128));
}

function outputColumns(plan: Plan, decoded: ReadonlyMap<string, Data | undefined>): Data[] {
  const derivers = new Map<string, ReturnType<typeof deriverOf>>();
  return plan.columns.map(({ source, derivation }) => {
    const data = decoded.get(source) as Data;
    if (!derivation) return data;
    const derive = derivers.get(source) ?? deriverOf(data);
    derivers.set(source, derive);
    return derive(derivation);
  });
}

function idRange(ids: Data | undefined, url: string): Part['ids'] {
  if (!ids?.length) return undefined;
  const { values, length } = ids;
  const words = values instanceof BigInt64Array ? wordsOf(values) : undefined;
  const idAt = (row: number): number => (words ? readInt64(words, row * 2) : values[row]);
  for (let row = 1; row < length; row++) {
    if (idAt(row) <= idAt(row - 1)) throw idsOutOfOrder(url, idAt(row - 1), idAt(row));
  }
  return [idAt(0), idAt(length - 1)];
}

export function idsOutOfOrder(url: string, earlier: number, later: number): ODataError {
  const problem = `${showUrl(url)} has the row id ${later} after ${earlier}, so rows are repeated or out of order.`;
  const details = { url: showUrl(url) };
  return new ODataError('ROWS_MISMATCH', problem, 'Try again later.', { details });
}
