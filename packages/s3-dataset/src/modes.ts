export const WRITE_MODES = ['append', 'overwrite', 'overwrite_partitions', 'upsert'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];
