import type { CbsTable, Row, Rows } from './table.ts';

export interface GeneratedTableOptions {
  /** Defaults to `90001NED`. */
  readonly id?: string;
  readonly regions?: number;
  /** Each year has four quarters and a total. */
  readonly years?: number;
  readonly measures?: number;
  /** Each revision has a later Modified and other values, and its years begin one later. */
  readonly revision?: number;
}

interface Shape {
  readonly id: string;
  readonly revision: number;
  readonly regions: readonly Code[];
  readonly periods: readonly Code[];
  readonly measures: readonly Measure[];
}

interface Code {
  readonly key: string;
  readonly title: string;
}

interface Measure extends Code {
  readonly column: string;
  readonly unit: string;
  readonly decimals: number;
}

const MEASURE_NAMES = ['Inwoners', 'Omzet', 'Banen'];
const PERIOD_CODES = ['KW01', 'KW02', 'KW03', 'KW04', 'JJ00'];

/**
 * An invented table of regions by periods, as v3 (wide, padded keys) and v4 (long) have it.
 * By default 12 regions, 2019 to 2023 and 3 measures: 300 rows in v3 and 900 in v4.
 */
export function generateCbsTable(options: GeneratedTableOptions = {}): {
  v3: CbsTable;
  v4: CbsTable;
} {
  const { id = '90001NED', regions = 12, years = 5, measures = 3, revision = 0 } = options;
  const shape = {
    id,
    revision,
    regions: times(regions, (n) => ({ key: `GM${digits(n + 1, 4)}`, title: `Gemeente ${n + 1}` })),
    periods: times(years, (n) => 2019 + revision + n).flatMap(periodsOf),
    measures: times(measures, measureAt),
  };
  return { v3: wideTable(shape), v4: longTable(shape) };
}

function times<Item>(length: number, make: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => make(index));
}

function digits(number: number, count: number): string {
  return String(number).padStart(count, '0');
}

function periodsOf(year: number): Code[] {
  return PERIOD_CODES.map((code, index) => ({
    key: `${year}${code}`,
    title: code === 'JJ00' ? String(year) : `${year} ${index + 1}e kwartaal`,
  }));
}

function measureAt(index: number): Measure {
  const title = MEASURE_NAMES[index % MEASURE_NAMES.length] as string;
  const kind =
    title === 'Omzet' ? { unit: 'mln euro', decimals: 1 } : { unit: 'aantal', decimals: 0 };
  return { key: `M${digits(index + 1, 6)}`, column: `${title}_${index + 1}`, title, ...kind };
}

/** About one cell in fifty is empty. */
function cellValue({ measures, revision }: Shape, cell: number): number | null {
  const mixed = Math.imul(cell + 1 + revision * 7919, 0x9e3779b1);
  const hash = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 12;
  if (hash % 50 === 0) return null;
  return measures[cell % measures.length]?.decimals ? hash / 10 : hash;
}

function codesAt({ regions, periods }: Shape, row: number): [string, string] {
  const region = regions[Math.floor(row / periods.length)] as Code;
  return [region.key, (periods[row % periods.length] as Code).key];
}

function infoOf({ id, revision }: Shape, offset: string): Row {
  return {
    Identifier: id,
    Title: 'Voorbeeldcijfers; regio en kwartaal',
    Summary: 'Invented figures on population, turnover and jobs',
    Language: 'nl',
    Catalog: 'CBS',
    Frequency: 'Per kwartaal',
    Modified: `${2024 + revision}-01-15T02:00:00${offset}`,
  };
}

function wideTable(shape: Shape): CbsTable {
  const { regions, periods, measures } = shape;
  const data: Rows = {
    length: regions.length * periods.length,
    at(ID) {
      const [region, Perioden] = codesAt(shape, ID);
      const row: Record<string, unknown> = { ID, RegioS: region.padEnd(10), Perioden };
      for (const [slot, { column }] of measures.entries()) {
        row[column] = cellValue(shape, ID * measures.length + slot);
      }
      return row;
    },
  };
  const code = ({ key, title }: Code) => ({ Key: key, Title: title, Description: '' });
  const sets = {
    TypedDataSet: data,
    DataProperties: dataProperties(measures),
    CategoryGroups: [],
    RegioS: regions.map((each) => ({
      ...code(each),
      Key: each.key.padEnd(10),
      CategoryGroupID: null,
    })),
    Perioden: periods.map((each) => ({ ...code(each), Status: 'Definitief' })),
  };
  const info = { ID: 0, ...infoOf(shape, ''), Period: 'per kwartaal', ShortDescription: '' };
  return { id: shape.id, version: 'v3', info, sets };
}

function dataProperties(measures: readonly Measure[]): Row[] {
  const topics = measures.map(({ column, title, unit, decimals }) => ({
    Type: 'Topic',
    Key: column,
    Title: title,
    Datatype: decimals ? 'Float' : 'Long',
    Unit: unit,
    Decimals: decimals,
    Default: 'Impossible',
  }));
  const dimensions = [
    { Type: 'GeoDimension', Key: 'RegioS', Title: "Regio's", MapYear: 2023 },
    { Type: 'TimeDimension', Key: 'Perioden', Title: 'Perioden', ReleasePolicy: true },
  ];
  return [...dimensions, ...topics].map((row, ID) => {
    const start = { 'odata.type': `Cbs.OData.${row.Type}`, ID, Position: ID, ParentID: null };
    return { ...start, ...row, Description: '' };
  });
}

function longTable(shape: Shape): CbsTable {
  const { regions, periods, measures } = shape;
  const data: Rows = {
    length: regions.length * periods.length * measures.length,
    at(Id) {
      const [RegioS, Perioden] = codesAt(shape, Math.floor(Id / measures.length));
      const Measure = measures[Id % measures.length]?.key;
      const Value = cellValue(shape, Id);
      const ValueAttribute = Value === null ? 'Impossible' : 'None';
      return { Id, Measure, ValueAttribute, Value, StringValue: null, RegioS, Perioden };
    },
  };
  const code = ({ key, title }: Code, index: number) => {
    return { Identifier: key, Index: index + 1, Title: title, Description: '' };
  };
  const sets = {
    MeasureGroups: [],
    MeasureCodes: measures.map((each, index) => {
      const DataType = each.decimals ? 'Double' : 'Long';
      return { ...code(each, index), DataType, Unit: each.unit, Decimals: each.decimals };
    }),
    Dimensions: [
      { Identifier: 'RegioS', Title: "Regio's", Description: '', Kind: 'GeoDimension' },
      { Identifier: 'Perioden', Title: 'Perioden', Description: '', Kind: 'TimeDimension' },
    ],
    RegioSCodes: regions.map(code),
    PeriodenCodes: periods.map((each, index) => ({ ...code(each, index), Status: 'Definitief' })),
    Observations: data,
  };
  const Distributions = [{ Format: 'csv' }, { Format: 'odata' }];
  const more = { Description: '', TemporalCoverage: 'per kwartaal', Distributions };
  return { id: shape.id, version: 'v4', info: { ...infoOf(shape, '+01:00'), ...more }, sets };
}
