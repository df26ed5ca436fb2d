export { viewOf } from '../byte-view.ts';
export * from './builder.ts';
export type { CatalogColumn, CatalogTable } from './catalog.ts';
export type { CopyTextOptions } from './copy/encode.ts';
export { CopyOutput, SMALL_FIELD_BYTES } from './copy/output.ts';
export { loadCopyEncoder, sourceToCopyText } from './copy/stream.ts';
export * from './create-table.ts';
export * from './errors.ts';
export type { Dialect, SqlValue } from './literals.ts';
export {
  fromSqlType,
  parseSqlType,
  REDSHIFT_MAX_VARCHAR_BYTES,
  type SqlTypeParts,
  sqlType,
  toSqlType,
} from './types.ts';
