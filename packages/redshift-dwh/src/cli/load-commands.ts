import {
  action,
  arrowOption,
  type Command,
  type CommandContext,
  Option,
  printArrow,
  readArrowStdin,
  withExamples,
} from '@lakekit/metadata/internal/cli';
import { WarehouseError } from '../errors.ts';
import type { SourceInput } from '../load/inputs.ts';
import { describeChecks, describeLoad } from './describe.ts';
import {
  type Flags,
  manifestsOption,
  modelCommand,
  schemaOption,
  sourceOption,
  stateDirOption,
  withSources,
} from './options.ts';

export function addLoadCommands(program: Command): void {
  addRun(program);
  addForget(program);
  addSql(program);
  addCheck(program);
  addQuery(program);
  addDiagram(program);
}

function withDatabase(command: Command): Command {
  return command
    .option(
      '--db <url|folder>',
      'postgres://, redshift://, redshift-data:// or a folder (default: what "up" saved, or DATABASE_URL)',
    )
    .addOption(schemaOption())
    .addOption(stateDirOption());
}

function withSourceOptions(command: Command): Command {
  return command
    .addOption(sourceOption())
    .option('--source-region <region>', "the region of the sources' buckets")
    .addOption(manifestsOption())
    .option('--iam-role <arn>', 'the role that Redshift reads S3 with');
}

function addRun(program: Command): void {
  const command = modelCommand(
    program,
    'run',
    'load the new and changed files, and check the result',
  );
  withSourceOptions(withDatabase(command))
    .option('--full-refresh', 'work out every table again, as a changed model needs')
    .option('--dry-run', 'do the load, report its counts and roll it back')
    .option('--allow-removal', 'let a source become empty, or a table lose over half of its rows')
    .option('--allow-forgotten', 'load a new file that has just the rows of a forgotten one')
    .action(
      action(async (context, model: string, flags: Flags) => {
        const { loadWarehouse } = await import('../load/load-warehouse.ts');
        const report = await loadWarehouse(model, {
          ...withSources(flags),
          sources: await withStdin(context, flags.source),
          ...context.run,
        });
        await context.report(report, () => describeLoad(report));
      }),
    );
  withExamples(command, [
    'redshift-dwh run sparkify --db ./warehouse --source events=log_data --source songs=song_data',
    'redshift-dwh run model.yaml --db postgres://localhost/shop --full-refresh',
    'redshift-dwh run model.yaml --db redshift-data://workgroup/shop/dwh',
    'pg-ingest scan customers.xlsx --arrow | redshift-dwh run model.yaml --source customers=-',
  ]);
}

/** The location `-` stands for the table on the standard input. */
async function withStdin(
  context: CommandContext,
  locations: Flags['source'] = {},
): Promise<Record<string, SourceInput>> {
  const [name, ...others] = Object.keys(locations).filter((one) => locations[one] === '-');
  if (name === undefined) return locations;
  if (others.length === 0) return { ...locations, [name]: await readArrowStdin(context) };
  const problem = `Only one source can come from the standard input, not both "${name}" and "${others[0]}".`;
  throw new WarehouseError('OPTION_INVALID', problem, 'Give the other a file or a table.');
}

function addForget(program: Command): void {
  const command = modelCommand(program, 'forget', "take a loaded file's rows out of a log");
  withSourceOptions(withDatabase(command.argument('<file>', 'its path or URL, or its name')))
    .option('--dry-run', 'report what it would change')
    .action(
      action(async (context, model: string, file: string, flags: Flags) => {
        const { forgetFile } = await import('../load/load-warehouse.ts');
        const report = await forgetFile(model, file, { ...withSources(flags), ...context.run });
        await context.report(report, () => describeLoad(report, file));
      }),
    );
  withExamples(command, ['redshift-dwh forget model.yaml data/sales/2024-03-02.csv']);
}

function addSql(program: Command): void {
  const command = modelCommand(program, 'sql', 'print the script of a first load');
  withSourceOptions(command)
    .addOption(schemaOption())
    .addOption(new Option('--dialect <name>').choices(['redshift', 'postgres']).default('redshift'))
    .action(
      action(async (context, model: string, flags: Flags) => {
        const { onWarning } = context.run;
        const { warehouseSql } = await import('../show/script.ts');
        const sql = await warehouseSql(model, {
          ...withSources(flags),
          onWarning,
        });
        await (context.json ? context.report({ sql }, () => sql) : context.write(sql));
      }),
    );
  withExamples(command, [
    'redshift-dwh sql sparkify',
    'redshift-dwh sql model.yaml --dialect postgres',
  ]);
}

function addCheck(program: Command): void {
  const command = modelCommand(program, 'check', 'run every check on the warehouse as it is');
  withDatabase(command).action(
    action(async (context, model: string, flags: object) => {
      const { checkWarehouse } = await import('../show/inspect.ts');
      const report = await checkWarehouse(model, { ...flags, ...context.run });
      await context.report(report, () => describeChecks(report));
      if (!report.passed) context.fail();
    }),
  );
  withExamples(command, ['redshift-dwh check sparkify --db ./warehouse']);
}

function addQuery(program: Command): void {
  const command = modelCommand(
    program,
    'query',
    "print the result of SQL or of one of the model's analyses",
  );
  withDatabase(command.argument('<query>', 'SQL, or the name of an analysis'))
    .addOption(arrowOption())
    .action(
      action(
        async (context, model: string, query: string, { arrow, ...flags }: { arrow?: true }) => {
          const { queryWarehouse } = await import('../show/inspect.ts');
          const result = await queryWarehouse(model, query, {
            ...flags,
            ...context.run,
          });
          if (arrow) {
            const { resultTable } = await import('../show/result-table.ts');
            return printArrow(context, await resultTable(result));
          }
          await (await import('@lakekit/metadata/internal/postgres')).printResult(context, result);
        },
      ),
    );
  withExamples(command, [
    'redshift-dwh query sparkify top_songs --db ./warehouse',
    "redshift-dwh query sparkify 'select count(*) from songplays' --db ./warehouse",
  ]);
}

function addDiagram(program: Command): void {
  const command = modelCommand(program, 'diagram', 'print the star as a Mermaid diagram').action(
    action(async (context, model: string) => {
      const { warehouseDiagram } = await import('../show/diagram.ts');
      const diagram = await warehouseDiagram(model);
      await context.report({ diagram }, () => diagram.trimEnd());
    }),
  );
  withExamples(command, ['redshift-dwh diagram sparkify > star.mmd']);
}
