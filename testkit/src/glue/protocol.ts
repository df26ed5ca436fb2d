/** The parts of Glue's JSON messages that the stand-ins look at. */
export interface GlueColumn {
  Name?: string;
  Type?: string;
  Comment?: string;
  Parameters?: Record<string, string>;
}

export interface GlueStorage {
  Columns?: GlueColumn[];
  Location?: string;
}

export interface GlueTable {
  Name?: string;
  Description?: string;
  VersionId?: string;
  Parameters?: Record<string, string>;
  PartitionKeys?: GlueColumn[];
  StorageDescriptor?: GlueStorage;
}

export interface GluePartition {
  Values?: string[];
  StorageDescriptor?: GlueStorage;
}

export interface GlueMessage {
  CatalogId?: string;
  DatabaseName?: string;
  TableName?: string;
  Name?: string;
  VersionId?: string;
  Expression?: string;
  MaxResults?: number;
  NextToken?: string;
  ExcludeColumnSchema?: boolean;
  Segment?: { SegmentNumber: number; TotalSegments: number };
  DatabaseInput?: { Name?: string };
  TableInput?: GlueTable;
  Table?: GlueTable;
  Partitions?: GluePartition[];
  PartitionInputList?: GluePartition[];
  PartitionsToGet?: GluePartition[];
  PartitionsToDelete?: GluePartition[];
  Entries?: { PartitionValueList?: string[]; PartitionInput?: GluePartition }[];
  [key: string]: unknown;
}

/** Answers one call, such as `GetTable`, or throws a `GlueFault`. */
export type GlueBackend = (operation: string, input: GlueMessage) => Promise<GlueMessage>;

/** An error as Glue sends it, such as `new GlueFault('ThrottlingException', 'Rate exceeded')`. */
export class GlueFault extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}
