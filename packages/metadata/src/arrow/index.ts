export { bytesOf, viewOf } from '../byte-view.ts';
export {
  batchFromColumns,
  batchFromRows,
  columnsOf,
  type Row,
  rowsFromBatch,
  rowType,
} from './batches/batch.ts';
export { castBatch, castData, nullColumn } from './batches/cast.ts';
export { concatBatches, concatData, concatRanges, type RowRange } from './batches/concat.ts';
export { sortByGroup, startsOfSizes } from './batches/groups.ts';
export { batchesFromIpc, batchesToIpc } from './batches/ipc.ts';
export { RowGrouper, usedBytes } from './batches/row-groups.ts';
export { type RowIndices, takeData, takeRows } from './batches/take.ts';
export { ColumnBuilder, grown } from './build/builder.ts';
export type { StringBuilder } from './build/bytes.ts';
export { createBuilder } from './build/nested.ts';
export { createData, offsetsOf, readInt64, validityOf, wordsOf } from './layout.ts';
export type { Reader } from './read/scalars.ts';
export { jsonReader, textReader } from './read/text.ts';
export { valueReader } from './read/values.ts';
export { fromArrowSchema, toArrowSchema, toArrowType } from './schema.ts';
export { Spool, type SpoolEntry } from './source/spool.ts';
export { peek, withRelease } from './source/streams.ts';
export * from './source/table-source.ts';
export * from './source/to-table-source.ts';
export * from './validate-rows.ts';
export { civilFromDays, daysFromCivil } from './values/calendar.ts';
export { PreciseDate } from './values/precise-date.ts';
export { formatDate, formatTime, type Moment } from './values/temporal.ts';
export { isValueError, locateError, ValueError, withinField } from './values/value-error.ts';
