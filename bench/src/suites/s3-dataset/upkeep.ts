// The commands that change and maintain a table.
import { rm } from 'node:fs/promises';
import {
  convertDataset,
  datasetHistory,
  deleteRows,
  inspectDataset,
  scanDataset,
  writeDataset,
} from '@lakekit/s3-dataset';
import type { Bench } from '../../harness/contender.ts';
import { inputFile, type Table } from './inputs.ts';
import type { Rig } from './rig.ts';

const PARTITIONS = 20;

/** They have no peers, so the figures show how each compares with the others. */
export async function measureUpkeep(bench: Bench, rig: Rig): Promise<void> {
  const rows = bench.scaled(200_000);
  const table: Table = { shape: 'decimals and timestamps', rows, partitions: PARTITIONS };
  const url = await rig.freshUrl('disk');
  const outcome = async () => (await inspectDataset(url)).rows;
  const create = async () => {
    await rm(url, { recursive: true, force: true });
    const source = scanDataset(await inputFile(bench.folder, table));
    await writeDataset(url, source, { partitionBy: ['part'], key: ['key'] });
  };
  const createWithHistory = async () => {
    await create();
    await convertDataset(url);
    await deleteRows(url, { where: { part: 1 }, onWarning: () => {} });
  };
  const changes = () => inputFile(bench.folder, { ...table, rows: rows / 100, step: 100 });
  const measure = async (
    title: string,
    prepare: () => Promise<void>,
    argsOf: () => string[] | Promise<string[]>,
  ) => {
    const name = `${title}, disk: 200K rows in ${PARTITIONS} partitions`;
    if (!bench.wants(name)) return;
    await prepare();
    const contenders = [{ ...rig.command(...(await argsOf())), outcome }];
    await bench.compare({ name, contenders, runs: 1 });
  };
  const feed = ['--order-by', 'key', '--deleted-when', 'part = 1'];
  const once = ['--mode', 'append', '--idempotency-key', 'job'];
  const firstSnapshot = async () => (await datasetHistory(url)).at(-1)?.id ?? '';
  await measure('delete rows', create, () => ['delete', url, '--where', 'key < 100']);
  await measure('change feed', create, async () => ['write', await changes(), url, ...feed]);
  await measure('append once', create, async () => ['write', await changes(), url, ...once]);
  await measure('alter', create, () => ['alter', url, '--rename', 'key=order_key']);
  await measure('convert', create, () => ['convert', url]);
  await measure('history', createWithHistory, () => ['history', url]);
  await measure('restore', createWithHistory, async () => [
    'restore',
    url,
    '--to',
    await firstSnapshot(),
  ]);
  await measure('expire', createWithHistory, () => ['expire', url, '--older-than', '0s']);
}
