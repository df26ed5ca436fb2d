export { metadataShape } from '../schema/metadata.ts';
export {
  currencyIn,
  readNotes,
  refuseLostOffsets,
  refuseNarrowFile,
  type ScanNotes,
  withNotes,
  withoutNotes,
} from '../schema/scan-notes.ts';
export {
  childTypes,
  isNested,
  MAX_DECIMAL_PRECISION,
  MAX_TYPE_DEPTH,
  mapLeafTypes,
  type TypeOfKind,
  UNIT_DIGITS,
} from '../types/data-type.ts';
export { sameType } from '../types/print-type.ts';
export { commonType, fillNullType, widensTo } from '../types/widen.ts';
