import { commandOf, outputOf } from '@lakekit/testkit';
import { describe, expect, it } from 'vitest';
import { useCbsPipeline } from './cbs.ts';

const pipeline = await useCbsPipeline();

async function expectStored(rows) {
  const { glue, url, env } = pipeline;
  const lines = await outputOf(commandOf('s3-dataset'), ['read', url, '--format', 'jsonl'], {
    env,
  });
  const stored = lines.trim().split('\n').map(JSON.parse);
  const trimmed = rows.map((row) => ({ ...row, RegioS: row.RegioS.trim() }));
  expect(stored.sort((a, b) => a.ID - b.ID)).toEqual(trimmed);

  const answer = await fetch(glue.endpoint, {
    method: 'POST',
    headers: { 'x-amz-target': 'AWSGlue.GetPartitions' },
    body: JSON.stringify({ DatabaseName: 'cbs', TableName: 'table_90001ned' }),
  });
  const registered = (await answer.json()).Partitions.map(({ Values }) => Values[0]);
  expect(registered.sort()).toEqual([...new Set(rows.map((row) => row.Perioden))].sort());
}

describe.skipIf(!pipeline)('CBS to S3 and Glue', () => {
  it('loads a table, leaves it alone while it is unchanged, and follows a revision', async () => {
    const { glue, run, publish } = pipeline;
    const original = publish(0);
    expect(await run()).toContain('Loaded 300 rows');
    await expectStored(original);

    glue.calls.length = 0;
    expect(await run()).toContain('unchanged');
    expect(glue.calls.map(({ operation }) => operation)).toEqual(['GetTable']);

    const revised = publish(1);
    await run();
    await expectStored(revised);
  });

  it('finishes the work of a run that failed after its write', async () => {
    const { glue, run, publish } = pipeline;
    const revised = publish(2);
    glue.intercept = (call, pass) =>
      pass(
        call.operation === 'BatchDeletePartition'
          ? { ...call.input, TableName: 'gone' }
          : undefined,
      );
    await expect(run()).rejects.toThrow('exited with 1');
    glue.intercept = undefined;
    await run();
    await expectStored(revised);
  });
});
