import type { StorageDescriptor } from '@aws-sdk/client-glue';
import type { CsvOptions } from './options.ts';
import { filterKeys, type Parameters, SKIP_HEADER } from './properties.ts';

/** The part of a storage descriptor that says how files are read. */
export type Storage = Pick<
  StorageDescriptor,
  'InputFormat' | 'OutputFormat' | 'Compressed' | 'SerdeInfo' | 'Parameters'
>;

const FORMATS = ['csv', 'json', 'parquet', 'orc'] as const;
export type Format = (typeof FORMATS)[number];

const HIVE_IO = 'org.apache.hadoop.hive.ql.io';
const TEXT_FILES = {
  input: 'org.apache.hadoop.mapred.TextInputFormat',
  output: `${HIVE_IO}.HiveIgnoreKeyTextOutputFormat`,
};

interface Serde {
  readonly format: Format;
  readonly library: string;
  readonly input: string;
  readonly output: string;
  readonly parameters?: Parameters;
  /** The SerDe parameter that each option sets. */
  readonly characters?: Readonly<Partial<Record<'sep' | 'quoteChar' | 'escapeChar', string>>>;
}

type SerdeName = 'lazy' | 'open' | 'hive' | 'openx' | 'parquet' | 'orc';

const SERDES: Readonly<Record<SerdeName, Serde>> = {
  lazy: {
    format: 'csv',
    library: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
    ...TEXT_FILES,
    characters: { sep: 'field.delim', escapeChar: 'escape.delim' },
  },
  open: {
    format: 'csv',
    library: 'org.apache.hadoop.hive.serde2.OpenCSVSerde',
    ...TEXT_FILES,
    parameters: { 'serialization.format': '1' },
    characters: { sep: 'separatorChar', quoteChar: 'quoteChar', escapeChar: 'escapeChar' },
  },
  hive: { format: 'json', library: 'org.apache.hive.hcatalog.data.JsonSerDe', ...TEXT_FILES },
  openx: { format: 'json', library: 'org.openx.data.jsonserde.JsonSerDe', ...TEXT_FILES },
  parquet: {
    format: 'parquet',
    library: `${HIVE_IO}.parquet.serde.ParquetHiveSerDe`,
    input: `${HIVE_IO}.parquet.MapredParquetInputFormat`,
    output: `${HIVE_IO}.parquet.MapredParquetOutputFormat`,
    parameters: { 'serialization.format': '1' },
  },
  orc: {
    format: 'orc',
    library: `${HIVE_IO}.orc.OrcSerde`,
    input: `${HIVE_IO}.orc.OrcInputFormat`,
    output: `${HIVE_IO}.orc.OrcOutputFormat`,
    parameters: { 'serialization.format': '1' },
  },
};

/** The options of any one format. */
export interface FormatOptions extends Omit<CsvOptions, 'serde'> {
  readonly serde?: SerdeName | undefined;
}

const DEFAULTS: Readonly<Record<Format, FormatOptions & { readonly serde: SerdeName }>> = {
  csv: { serde: 'lazy', sep: ',', quoteChar: '"', escapeChar: '\\', compressed: false },
  json: { serde: 'hive', compressed: false },
  parquet: { serde: 'parquet', compressed: true },
  orc: { serde: 'orc', compressed: true },
};

/** By its start, so that `jsonl` and `csv.gz` count. */
export function formatOfName(fileFormat: string): Format | undefined {
  return FORMATS.find((format) => fileFormat.startsWith(format));
}

export function formatOfSerde(library: string | undefined): Format | undefined {
  return serdeOf(library)?.format ?? (library?.endsWith('.JsonSerDe') ? 'json' : undefined);
}

function serdeOf(library: string | undefined): Serde | undefined {
  return Object.values(SERDES).find((serde) => serde.library === library);
}

/** The options that were given, without those that are `undefined`. */
export function statedOptions(options: FormatOptions | undefined): FormatOptions {
  return Object.fromEntries(
    Object.entries(options ?? {}).filter(([, value]) => value !== undefined),
  );
}

export function newStorage(format: Format, stated: FormatOptions): Storage {
  const options = { ...DEFAULTS[format], ...stated };
  const serde = SERDES[options.serde ?? DEFAULTS[format].serde];
  const blank: Storage = {
    InputFormat: serde.input,
    OutputFormat: serde.output,
    SerdeInfo: { SerializationLibrary: serde.library, Parameters: { ...serde.parameters } },
    ...(format === 'csv' && { Parameters: {} }),
    ...((format === 'parquet' || format === 'orc') && { Parameters: { classification: format } }),
  };
  return applyOptions(blank, options);
}

/** Changes what the options state and no more. Another SerDe takes over the separator and header. */
export function amendStorage(storage: Storage, format: Format, stated: FormatOptions): Storage {
  const { SerializationLibrary: library, Parameters: parameters = {} } = storage.SerdeInfo ?? {};
  const wanted = stated.serde ? SERDES[stated.serde].library : library;
  if (library !== undefined && wanted === library) return applyOptions(storage, stated);
  const sep = parameters[serdeOf(library)?.characters?.sep ?? ''];
  const fresh = newStorage(format, { ...statedOptions({ sep }), ...stated });
  const header = stated.skipHeader === false ? undefined : parameters[SKIP_HEADER];
  return withSerdeParameters(fresh, header ? { [SKIP_HEADER]: header } : {});
}

/** Sets these SerDe parameters. An empty or missing value removes one. */
export function withSerdeParameters(
  storage: Storage,
  changes: Readonly<Record<string, string | undefined>>,
): Storage {
  const parameters = { ...storage.SerdeInfo?.Parameters };
  for (const [key, value] of Object.entries(changes)) {
    if (value) parameters[key] = value;
    else delete parameters[key];
  }
  return { ...storage, SerdeInfo: { ...storage.SerdeInfo, Parameters: parameters } };
}

function applyOptions(storage: Storage, options: FormatOptions): Storage {
  const serde = serdeOf(storage.SerdeInfo?.SerializationLibrary);
  const changes: Record<string, string> = {};
  if (options.skipHeader !== undefined) changes[SKIP_HEADER] = options.skipHeader ? '1' : '';
  for (const option of ['sep', 'quoteChar', 'escapeChar'] as const) {
    const [key, value] = [serde?.characters?.[option], options[option]];
    if (key !== undefined && value !== undefined) changes[key] = value;
  }
  return withCompression(withSerdeParameters(storage, changes), options.compressed, serde?.format);
}

function withCompression(
  storage: Storage,
  compressed: boolean | undefined,
  format: Format | undefined,
): Storage {
  if (compressed === undefined || compressed === storage.Compressed) return storage;
  if (format !== 'parquet') return { ...storage, Compressed: compressed };
  const others = filterKeys(storage.Parameters, (key) => key !== 'compressionType');
  const parameters = compressed ? { ...others, compressionType: 'SNAPPY' } : others;
  return { ...storage, Compressed: compressed, Parameters: parameters };
}
