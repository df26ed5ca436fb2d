export { type CbsSearchOptions, type CbsSearchResult, searchCbsTables } from './cbs/catalogue.ts';
export type { Dimension, Measure } from './cbs/columns.ts';
export {
  type CbsDownloadOptions,
  type CbsDownloadReport,
  downloadCbsDataset,
} from './cbs/download.ts';
export type { DownloadedFile, Manifest } from './cbs/manifest.ts';
export {
  type CbsScanOptions,
  type CbsTableInfo,
  type CbsTableSource,
  getCbsTableInfo,
  scanCbsTable,
} from './cbs/scan.ts';
export { ODataError, type ODataErrorCode } from './errors.ts';
export type {
  CbsOptions,
  CbsTableOptions,
  CbsVersion,
  OutputOptions,
  ReadOptions,
  ServiceOptions,
} from './options.ts';
export {
  type EntitySetFileOptions,
  type EntitySetReport,
  entitySetToParquet,
  scanEntitySet,
} from './service/entity-set.ts';
