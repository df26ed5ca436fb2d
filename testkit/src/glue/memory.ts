import {
  type GlueBackend,
  GlueFault,
  type GlueMessage,
  type GluePartition,
  type GlueTable,
} from './protocol.ts';
import { writtenPartitions } from './rules.ts';

interface Stored {
  table: GlueTable;
  readonly partitions: Map<string, GluePartition>;
}

/** Tables and partitions in memory, for benchmarks, where moto would be the limit. Every database exists. */
export function memoryCatalog(): GlueBackend {
  const tables = new Map<string, Stored>();
  return async (operation, input) => {
    const name = `${input.DatabaseName}.${input.TableName ?? input.Name ?? input.TableInput?.Name}`;
    const stored = tables.get(name);
    if (operation === 'CreateTable') {
      if (stored) throw new GlueFault('AlreadyExistsException', 'Table already exists.');
      tables.set(name, { table: { ...input.TableInput, VersionId: '1' }, partitions: new Map() });
      return {};
    }
    if (!stored) throw new GlueFault('EntityNotFoundException', `Table ${name} not found.`);
    if (operation !== 'DeleteTable') return answer(stored, operation, input);
    tables.delete(name);
    return {};
  };
}

function answer(stored: Stored, operation: string, input: GlueMessage): GlueMessage {
  const { table, partitions } = stored;
  switch (operation) {
    case 'GetTable':
      return { Table: table };
    case 'UpdateTable':
      stored.table = { ...input.TableInput, VersionId: String(Number(table.VersionId) + 1) };
      return {};
    case 'GetPartitions':
      return { Partitions: [...partitions.values()] };
    case 'BatchGetPartition':
      return {
        Partitions: (input.PartitionsToGet ?? []).flatMap((key) => partitions.get(idOf(key)) ?? []),
      };
    case 'BatchCreatePartition':
    case 'BatchUpdatePartition':
    case 'BatchDeletePartition':
      return writeBatch(
        partitions,
        operation,
        input.PartitionsToDelete ?? writtenPartitions(input),
      );
    default:
      throw new GlueFault('InvalidInputException', `${operation} is not implemented.`);
  }
}

function writeBatch(
  partitions: Stored['partitions'],
  operation: string,
  batch: GluePartition[],
): GlueMessage {
  const mustExist = operation !== 'BatchCreatePartition';
  const ErrorDetail = {
    ErrorCode: mustExist ? 'EntityNotFoundException' : 'AlreadyExistsException',
  };
  const valuesKey = operation === 'BatchUpdatePartition' ? 'PartitionValueList' : 'PartitionValues';
  const Errors = [];
  for (const partition of batch) {
    const id = idOf(partition);
    if (partitions.has(id) !== mustExist)
      Errors.push({ [valuesKey]: partition.Values, ErrorDetail });
    else if (operation === 'BatchDeletePartition') partitions.delete(id);
    else partitions.set(id, partition);
  }
  return { Errors };
}

function idOf({ Values }: GluePartition): string {
  return JSON.stringify(Values);
}
