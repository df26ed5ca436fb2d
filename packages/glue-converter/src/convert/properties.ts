import type { Metadata } from '@lakekit/metadata';
import type { Warn } from '../errors.ts';
import { printPythonList } from './python-list.ts';

export type Parameters = Record<string, string>;

export const PRIMARY_KEY = 'primary_key';
export const SKIP_HEADER = 'skip.header.line.count';
export const PROJECTION_ENABLED = 'projection.enabled';
export const LOCATION_TEMPLATE = 'storage.location.template';

/** The properties that crawlers, Glue and Athena give a meaning. They match exactly, by case too. */
const RESERVED = new Set([
  'CrawlerSchemaDeserializerVersion',
  'CrawlerSchemaSerializerVersion',
  'ExternalTable:FileFormat',
  'ExternalTable:S3Location',
  'ViewExpandedText',
  'ViewOriginalText',
  'averageRecordSize',
  'aws:RawColumnComment',
  'aws:RawTableComment',
  'aws:RawTableLastAltered',
  'aws:RawType',
  'classification',
  'compressionType',
  'compression_level',
  'has_encrypted_data',
  'objectCount',
  'orc.compress',
  'parquet.compression',
  'projection.*',
  'recordCount',
  'sizeKey',
  'typeOfData',
  'write.compression',
  LOCATION_TEMPLATE,
  PRIMARY_KEY,
  SKIP_HEADER,
]);

/** Table properties that engines hand to the SerDe, so that they decide what a file's rows are. */
const READING =
  /^(skip\.(header|footer)\.line\.count|serialization\.(null\.format|encoding)|timestamp\.formats|(field|escape|line)\.delim|(separator|quote|escape)Char|(orc|parquet)\.column\.index\.access|use\.null\.for\.invalid\.data|avro\.schema\.(literal|url)|has_encrypted_data)$/;

export function isReadingProperty(key: string): boolean {
  return READING.test(key);
}

export function isProjectionProperty(key: string): boolean {
  return key.startsWith('projection.') || key === LOCATION_TEMPLATE;
}

/** Whether `glue_table_properties` may not set this key, given all the keys that it holds. */
export function isReserved(key: string, properties: Readonly<Parameters>): boolean {
  // A projection without its template would look in the wrong folders and find no rows.
  if (key === LOCATION_TEMPLATE) return !Object.hasOwn(properties, PROJECTION_ENABLED);
  return RESERVED.has(key);
}

export function filterKeys(
  parameters: Readonly<Parameters> | undefined,
  keep: (key: string) => boolean,
): Parameters {
  return Object.fromEntries(Object.entries(parameters ?? {}).filter(([key]) => keep(key)));
}

/** The schema's primary key and `glue_table_properties`, as table parameters. */
export function schemaProperties(metadata: Metadata, warn: Warn): Parameters {
  const given = metadata.glueTableProperties ?? {};
  for (const key of Object.keys(given).filter((name) => isReserved(name, given))) {
    const reason =
      key === PRIMARY_KEY
        ? "is taken from the schema's own primary_key"
        : 'has a meaning of its own in AWS';
    warn('PROPERTY_RESERVED', `"${key}" in glue_table_properties is skipped: it ${reason}.`);
  }
  const { primaryKey } = metadata;
  return {
    ...(primaryKey.length > 0 && { [PRIMARY_KEY]: printPythonList(primaryKey) }),
    ...filterKeys(given, (key) => !isReserved(key, given)),
  };
}
