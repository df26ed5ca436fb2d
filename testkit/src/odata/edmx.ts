import { type CbsTable, type Row, rowsOf } from './table.ts';

// No $metadata of CBS has been recorded. These documents are built from the types that clients
// generated from one, and from the JSON types of recorded replies.

type Properties = Readonly<Record<string, string>>;

const TOPIC_TYPES: Properties = { Long: 'Int32', Integer: 'Int32', Float: 'Single' };
const INTEGERS = /^(ID|Position|ParentID|CategoryGroupID|Index|Decimals|ObservationCount)$/;
const V3_SUBTYPES: Readonly<Record<string, Properties>> = {
  Dimension: {},
  TopicGroup: {},
  TimeDimension: { ReleasePolicy: 'Boolean' },
  GeoDimension: { MapYear: 'Int32' },
  // PresentationType is left out, as in the real document, although some tables send it.
  Topic: { Datatype: 'String', Unit: 'String', Decimals: 'Byte', Default: 'String' },
};
const V3_FIXED: Readonly<Record<string, readonly string[]>> = {
  DataProperties: ['ID', 'Position', 'ParentID', 'Type', 'Key', 'Title', 'Description'],
  CategoryGroups: ['ID', 'DimensionKey', 'Title', 'Description', 'ParentID'],
};
const V4_GROUPS = ['Id', 'Index', 'Title', 'Description', 'ParentId'];

export function edmxOf(table: CbsTable): string {
  const isV3 = table.version === 'v3';
  const sets = isV3 ? { TableInfos: [table.info], ...table.sets } : table.sets;
  const types = Object.entries(sets).map(([set, rows]) => {
    const properties = propertiesOf(table, set, rows.at(0));
    return entityType(
      `${set}Row`,
      properties,
      `<Key><PropertyRef Name="${keyOf(properties)}"/></Key>`,
    );
  });
  const subtypes = Object.entries(isV3 ? V3_SUBTYPES : {}).map(([name, properties]) =>
    entityType(name, properties, '', ' BaseType="Cbs.OData.DataPropertiesRow"'),
  );
  const entitySets = Object.keys(sets).map(
    (set) => `<EntitySet Name="${set}" EntityType="Cbs.OData.${set}Row"/>`,
  );
  return `<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="${isV3 ? '1.0' : '4.0'}" xmlns:edmx="urn:edmx"><edmx:DataServices>
<Schema Namespace="Cbs.OData">${types.join('\n')}${subtypes.join('\n')}</Schema>
<Schema Namespace="Default"><EntityContainer Name="WebAPI">${entitySets.join('')}</EntityContainer></Schema>
</edmx:DataServices></edmx:Edmx>`;
}

function keyOf(properties: Properties): string | undefined {
  return ['ID', 'Id', 'Key', 'Identifier'].find((name) => name in properties);
}

function entityType(name: string, properties: Properties, key: string, attributes = ''): string {
  const members = Object.entries(properties).map(
    ([property, type]) => `<Property Name="${property}" Type="Edm.${type}"/>`,
  );
  return `<EntityType Name="${name}"${attributes}>${key}${members.join('')}</EntityType>`;
}

function propertiesOf(table: CbsTable, set: string, sample: Row | undefined): Properties {
  const names = V3_FIXED[set] ?? (sample ? Object.keys(sample) : V4_GROUPS);
  const topics = set === 'TypedDataSet' ? rowsOf(table.sets.DataProperties) : [];
  const typeOf = (name: string) => {
    const datatype = topics.find((topic) => topic.Key === name)?.Datatype;
    if (typeof datatype === 'string') return TOPIC_TYPES[datatype] ?? datatype;
    if (set === 'Observations' && name === 'Id') return 'Int64';
    if (set === 'Observations' && name === 'Value') return 'Double';
    if (/^(ReleasePolicy|Contains\w+)$/.test(name)) return 'Boolean';
    if (name.endsWith('Modified')) return 'DateTime';
    return INTEGERS.test(name) ? 'Int32' : 'String';
  };
  return Object.fromEntries(names.filter((name) => !name.includes('@')).map((n) => [n, typeOf(n)]));
}
