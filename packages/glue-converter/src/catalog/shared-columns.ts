import type { GetTableCommand, PartitionInput } from '@aws-sdk/client-glue';

/** Inside a JSON string its quotes would be escaped, so it cannot be a user's text. */
const GAP = '"Columns":[]';

class NotJson extends Error {}

/** Changes a command before it is sent. */
export type Tuning = (stack: GetTableCommand['middlewareStack']) => void;

/**
 * Each partition repeats the table's columns, and the SDK's serializer is most of what a batch
 * costs. So it is given an empty batch, and the body is written here with the columns' JSON made
 * once. The request is the same, and so is the command that a caller's own client gets to see.
 */
export function shareColumns(
  batch: readonly PartitionInput[],
  inputOf: (batch: PartitionInput[]) => object,
): Tuning | undefined {
  const columns = batch[0]?.StorageDescriptor?.Columns;
  // JSON.stringify would spell a date as Glue does not.
  const fits = (item: PartitionInput) =>
    item.StorageDescriptor?.Columns === columns && !item.LastAccessTime && !item.LastAnalyzedTime;
  if (!columns || !batch.every(fits)) return undefined;
  return replaceBody(inputOf([]), (input) => {
    const parts = JSON.stringify({ ...input, ...inputOf(batch.map(withoutColumns)) }).split(GAP);
    const filling = Buffer.from(`"Columns":${JSON.stringify(columns)}`);
    return Buffer.concat(parts.flatMap((part) => [filling, Buffer.from(part)]).slice(1));
  });
}

function withoutColumns(partition: PartitionInput): PartitionInput {
  return { ...partition, StorageDescriptor: { ...partition.StorageDescriptor, Columns: [] } };
}

function replaceBody(blanked: object, bodyOf: (input: object) => Uint8Array): Tuning {
  return (stack) => {
    let isJson = true;
    stack.add(
      (next) => (args) =>
        next({ ...args, input: { ...args.input, ...blanked } }).catch((error) => {
          if (!(error instanceof NotJson)) throw error;
          // A later SDK may speak to Glue in another encoding.
          isJson = false;
          return next(args);
        }),
      { step: 'initialize', priority: 'low' },
    );
    stack.add(
      (next) => (args) => {
        if (!isJson) return next(args);
        const request = args.request as { headers: Record<string, string>; body: unknown };
        if (!request.headers['content-type']?.includes('json')) throw new NotJson();
        request.body = bodyOf(args.input);
        return next(args);
      },
      { step: 'build', priority: 'high' },
    );
  };
}
