import { describe, expect, it } from 'vitest';
import { validateRows } from '../../src/arrow/index.ts';

const check = (column, values, options) =>
  validateRows(
    values.map((a) => ({ a })),
    { metadata: { columns: [{ name: 'a', ...column }] }, ...options },
  );

describe('validateRows', () => {
  it.each([
    [{ type: 'int8', nullable: false }, 1, null, 'nullable'],
    [{ type: 'string', enum: ['a', 'b'] }, 'a', 'A', 'enum'],
    [{ type: 'int64', enum: [1, 2] }, 2n, 3n, 'enum'],
    [{ type: 'decimal128(5,2)', enum: [1.5] }, '1.50', '1.51', 'enum'],
    [{ type: 'date32', enum: ['2020-01-01'] }, '2020-01-01', '2020-01-02', 'enum'],
    [{ type: 'string', pattern: '^\\d{4}$' }, '1234', '12345', 'pattern'],
    [{ type: 'string', pattern: '\\A(?P<x>.)\\-(?P=x)\\Z' }, 'a-a', 'a-b', 'pattern'],
    [{ type: 'string', pattern: '(?i)^ab$' }, 'AB', 'AC', 'pattern'],
    [{ type: 'string', pattern: '^.$' }, '😀', 'ab', 'pattern'],
    [{ type: 'int64', maximum: 2n ** 62n }, 2n ** 62n, 2n ** 62n + 1n, 'maximum'],
    [{ type: 'int8', minimum: 0.5 }, 1, 0, 'minimum'],
    [{ type: 'float32', maximum: 0.1 }, 0.1, 0.11, 'maximum'],
    [{ type: 'float64', minimum: 0 }, 0, Number.NaN, 'minimum'],
    [{ type: 'decimal128(38,30)', maximum: 0.1 }, '0.1', `0.1${'0'.repeat(28)}1`, 'maximum'],
    [{ type: 'string', maxLength: 2 }, '😀😀', 'abc', 'maxLength'],
    [{ type: 'list<int8>', minLength: 1 }, [1], [], 'minLength'],
  ])('checks %o', async (column, good, bad, rule) => {
    expect(await check(column, [good, bad])).toEqual({
      valid: false,
      rows: 2,
      problemCount: 1,
      problems: [
        { row: 2, column: 'a', rule, message: expect.stringContaining('Row 2, column "a"') },
      ],
    });
  });

  it('lets null pass every rule but nullable', async () => {
    const column = { type: 'string', enum: ['a'], pattern: 'a', minLength: 1 };
    expect(await check(column, [null, 'a'])).toMatchObject({ valid: true, problems: [] });
  });

  it('counts every problem, across batches, and lists the first', async () => {
    const values = Array.from({ length: 1000 }, (_, n) => n);
    const report = await check({ type: 'int32', maximum: 499 }, values, { maxProblems: 2 });
    expect(report).toMatchObject({ problemCount: 500, problems: [{ row: 501 }, { row: 502 }] });
  });

  it.each([
    [{ type: 'string', pattern: '(' }, 'pattern'],
    [{ type: 'string', minimum: 1 }, 'minimum'],
    [{ type: 'int8', maxLength: 1 }, 'maxLength'],
  ])('refuses %o, which it cannot check', async (column, rule) => {
    await expect(check(column, [null])).rejects.toMatchObject({
      code: 'SCHEMA_INVALID',
      message: expect.stringContaining(rule),
    });
  });
});
