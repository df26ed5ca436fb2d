import type { Column as GlueColumn } from '@aws-sdk/client-glue';
import type { Metadata } from '@lakekit/metadata';
import { GlueError } from '../errors.ts';
import { asFolder } from '../names.ts';
import type { GlueTableInput } from './definition.ts';
import { glueType } from './glue-type.ts';
import type { Parameters } from './properties.ts';

const MAX_QUERY_BYTES = 262_144;
const ESCAPES: Readonly<Record<string, string>> = {
  '\\': '\\\\',
  "'": "\\'",
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
};

/** The Athena statement that makes the same table as `input`. */
export function printDdl({ DatabaseName, TableInput }: GlueTableInput, metadata: Metadata): string {
  const { Name, Description, PartitionKeys, Parameters, StorageDescriptor: storage } = TableInput;
  const { InputFormat: input, OutputFormat: output, SerdeInfo: serde } = storage;
  const columns = (list: readonly GlueColumn[]) => list.map((c) => printColumn(c, metadata));
  const table = `${quoteName(DatabaseName)}.${quoteName(Name)}`;
  const clauses = [
    printList(`CREATE EXTERNAL TABLE ${table}`, columns(storage.Columns)),
    Description && `COMMENT ${quoteText(Description)}`,
    printList('PARTITIONED BY', columns(PartitionKeys)),
    serde?.SerializationLibrary && `ROW FORMAT SERDE ${quoteText(serde.SerializationLibrary)}`,
    printList('WITH SERDEPROPERTIES', printParameters(serde?.Parameters ?? {})),
    input &&
      output &&
      `STORED AS INPUTFORMAT ${quoteText(input)}\nOUTPUTFORMAT ${quoteText(output)}`,
    `LOCATION ${quoteText(asFolder(storage.Location))}`,
    printList('TBLPROPERTIES', printParameters(Parameters)),
  ];
  const ddl = `${clauses.filter(Boolean).join('\n')};`;
  if (storage.Columns.length === 0) throw refusal('has no column besides its partition keys');
  if (Buffer.byteLength(ddl) > MAX_QUERY_BYTES) throw refusal(`is over ${MAX_QUERY_BYTES} bytes`);
  return ddl;
}

function refusal(reason: string): GlueError {
  const problem = `Athena would refuse a statement that ${reason}.`;
  return new GlueError('LIMIT_EXCEEDED', problem, 'Change the schema, or deploy it through Glue.');
}

function printColumn({ Name: name = '', Comment }: GlueColumn, metadata: Metadata): string {
  const context = { column: name, warn: () => {}, quoteField: quoteName };
  const type = glueType(metadata.requireColumn(name).dataType, context);
  return `${quoteName(name)} ${type}${Comment ? ` COMMENT ${quoteText(Comment)}` : ''}`;
}

function printParameters(parameters: Parameters): string[] {
  return Object.entries(parameters).map(([key, text]) => `${quoteText(key)} = ${quoteText(text)}`);
}

function printList(opening: string, items: readonly string[]): string {
  return items.length === 0 ? '' : `${opening} (\n  ${items.join(',\n  ')}\n)`;
}

function quoteName(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** Athena's DDL is Hive's, which escapes with a backslash where its queries double the quote. */
function quoteText(text: string): string {
  const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `'${text.replace(/[\\']|[^ -\uFFFF]/g, (found) => ESCAPES[found] ?? octal(found))}'`;
}
