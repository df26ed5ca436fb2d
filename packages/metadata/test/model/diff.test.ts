import { describe, expect, it } from 'vitest';
import { diffSchemas } from '../../src/index.ts';

const summary = (changes) => changes.map((c) => `${c.kind} ${c.breaking ? 'breaking' : 'safe'}`);
const changesOf = (before, after) =>
  summary(
    diffSchemas(...[before, after].map((c) => ({ columns: [{ name: 'a', type: 'int8', ...c }] }))),
  );

describe('diffSchemas', () => {
  it.each([
    ['utf8', 'string', []],
    ['int32', 'int64', ['widened safe']],
    ['uint32', 'int64', ['widened safe']],
    ['float32', 'float64', ['widened safe']],
    ['int32', 'decimal128(12,2)', ['widened safe']],
    ['decimal128(5,2)', 'decimal128(7,3)', ['widened safe']],
    ['timestamp(s)', 'timestamp(us)', ['widened safe']],
    ['null', 'string', ['widened safe']],
    ['list<struct<x:int8>>', 'list<struct<y:bool,x:int16>>', ['widened safe']],
    ['int64', 'int32', ['narrowed breaking']],
    ['struct<x:int8,y:bool>', 'struct<x:int8>', ['narrowed breaking']],
    ['int8', 'float64', ['retyped breaking']],
    ['int8', 'uint64', ['retyped breaking']],
    ['int8', 'string', ['retyped breaking']],
    ['decimal128(5,2)', 'decimal128(5,3)', ['retyped breaking']],
    ['timestamp(ms)', 'timestamp(ms, UTC)', ['retyped breaking']],
    ['timestamp(us)', 'timestamp(ns)', ['retyped breaking']],
  ])('judges %s to %s', (from, to, expected) => {
    expect(changesOf({ type: from }, { type: to })).toEqual(expected);
  });

  it.each([
    [{ nullable: false }, {}, ['widened safe']],
    [{}, { nullable: false }, ['narrowed breaking']],
    [{ enum: [1, 2] }, { enum: [2, 1], description: 'new' }, []],
    [{ enum: [1] }, { enum: [1, 2] }, ['widened safe']],
    [{ enum: [1, 2] }, { enum: [1, 3] }, ['narrowed breaking']],
    [{ minimum: 1, maximum: 5 }, { minimum: 0, maximum: 4 }, ['widened safe', 'narrowed breaking']],
    [{}, { unique: true }, ['narrowed breaking']],
    [{ unique: true }, { unique: false }, ['widened safe']],
    [{ pattern: 'a' }, { pattern: 'b' }, ['narrowed breaking']],
  ])('judges %j to %j', (from, to, expected) => {
    expect(changesOf(from, to)).toEqual(expected);
  });

  it('lists added and removed columns and changed keys', () => {
    const column = (name, nullable) => ({ name, type: 'int8', nullable });
    const changes = diffSchemas(
      {
        columns: [column('a'), column('b'), column('c')],
        primary_key: ['a'],
        partitions: ['a', 'b'],
      },
      {
        columns: [column('b'), column('a'), column('d'), column('e', false)],
        partitions: ['b', 'a'],
      },
    );
    expect(changes.map(({ message, breaking }) => [message, breaking])).toEqual([
      ['column "c" (int8) was removed', true],
      ['column "d" (int8) was added', false],
      ['column "e" (int8, not nullable) was added', true],
      ['primary_key changed from [a] to []', true],
      ['partitions changed from [a, b] to [b, a]', true],
    ]);
  });
});
