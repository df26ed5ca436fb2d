import type { Column, GetTableCommand, PartitionInput } from '@aws-sdk/client-glue';

/** Inside a JSON string its quotes would be escaped, so it cannot be a user's text. */
const GAP = '"Columns":[]';

class NotSpliceable extends Error {}

/** Changes a command before it is sent. */
export type Tuning = (stack: GetTableCommand['middlewareStack']) => void;

/**
 * Each partition repeats the table's columns, and writing those out is most of what a batch costs.
 * So the SDK writes the batch without them, and their JSON is made once and put into each gap.
 * The request is the same, and so is the command that a caller's own client gets to see.
 */
export function shareColumns(
  batch: readonly PartitionInput[],
  inputOf: (batch: PartitionInput[]) => object,
): Tuning | undefined {
  const columns = batch[0]?.StorageDescriptor?.Columns;
  if (!columns || batch.some((item) => item.StorageDescriptor?.Columns !== columns)) return;
  const bare = inputOf(batch.map(withoutColumns));
  return (stack) => {
    let isBare = true;
    stack.add(
      (next) => (args) =>
        next({ ...args, input: { ...args.input, ...bare } }).catch((error) => {
          if (!(error instanceof NotSpliceable)) throw error;
          // A later SDK may speak to Glue in something other than JSON.
          isBare = false;
          return next(args);
        }),
      { step: 'initialize', priority: 'low' },
    );
    stack.add(
      (next) => (args) => {
        const request = args.request as { body: string | Uint8Array };
        if (isBare) request.body = fillGaps(request.body, columns, batch.length);
        return next(args);
      },
      { step: 'build', priority: 'high' },
    );
  };
}

function withoutColumns(partition: PartitionInput): PartitionInput {
  return { ...partition, StorageDescriptor: { ...partition.StorageDescriptor, Columns: [] } };
}

function fillGaps(body: string | Uint8Array, columns: Column[], gaps: number): Uint8Array {
  const parts = (typeof body === 'string' ? body : new TextDecoder().decode(body)).split(GAP);
  if (parts.length !== gaps + 1) throw new NotSpliceable();
  const filling = Buffer.from(`"Columns":${JSON.stringify(columns)}`);
  return Buffer.concat(parts.flatMap((part) => [filling, Buffer.from(part)]).slice(1));
}
