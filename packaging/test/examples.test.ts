import { useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { codeBlocks, compileExamples } from '../src/examples.ts';

const tempDir = useTempDir();

describe('the check of the docs', () => {
  it('finds every block, indented ones too, and none inside another', () => {
    const text =
      '# A\n```ts no-run\none\n```\n\n- item\n  ```ts\n  two\n  ```\n````md\n```ts\n```\n````\n';
    expect(codeBlocks('a.md', text)).toEqual([
      { place: 'a.md:2', tags: ['ts', 'no-run'], code: 'one\n' },
      { place: 'a.md:7', tags: ['ts'], code: 'two\n' },
      { place: 'a.md:10', tags: ['md'], code: '```ts\n```\n' },
    ]);
  });

  it('reports an example that is wrongly typed or imports what is not installed', async () => {
    const codes = [
      'const a: string = 1;',
      "import { b } from '@lakekit/metadata'; b;",
      'const a = 1;',
    ];
    const examples = codes.map((code, line) => ({ place: `a.md:${line}`, tags: ['ts'], code }));
    expect(await compileExamples(tempDir(), examples, [])).toEqual([
      expect.stringMatching(/a_md_0.*not assignable/),
      expect.stringMatching(/a_md_1.*Cannot find module/),
    ]);
  });
});
