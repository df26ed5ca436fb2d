import { runPython } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';

const python = await usePython();

/** Call it last in a file. The stand-in has put each statement through the deny-list already. */
export function describeGrammar({ redshift }) {
  describe.skipIf(!redshift || !python)('all that was sent to Redshift', () => {
    it("parses in sqlglot's Redshift dialect", async () => {
      const shapes = new Map(
        redshift.statements.map((text) => [text.replace(/'[^']*'|\d+/g, ''), text]),
      );
      const script = `
      import logging, sqlglot
      logging.disable()
      result = []
      for text in args:
          try:
              if isinstance(sqlglot.parse_one(text, read="redshift"), sqlglot.exp.Command): result.append(text)
          except Exception as error:
              result.append(f"{error} in {text}")`;
      const parsed = [...shapes.values()];
      expect(parsed.length).toBeGreaterThan(30);
      // It takes a search path of two schemas as a command, without looking into it.
      const unparsed = await runPython(script, parsed);
      expect(unparsed.filter((text) => !/^set (local )?search_path to/.test(text))).toEqual([]);
    });
  });
}
