// Keeps a CBS table on S3 and in Glue, for Athena or Trino to query. Safe to run on a schedule.
//   node examples/dist/cbs-to-glue.js 83583NED s3://my-bucket/cbs/83583NED/
import { GlueTable } from '@lakekit/glue-converter';
import { isLakekitError } from '@lakekit/metadata';
import { getCbsTableInfo, scanCbsTable } from '@lakekit/odata-parquet';
import { writeDataset } from '@lakekit/s3-dataset';

const [id, url] = process.argv.slice(2);
if (!id || !url) throw new Error('Usage: cbs-to-glue.js TABLE_ID S3_URL');

const glue = new GlueTable();
const target = { databaseName: 'cbs', tableName: `table_${id.toLowerCase()}` };

async function lastLoaded(): Promise<string | undefined> {
  try {
    const table = { database: target.databaseName, table: target.tableName };
    const metadata = await glue.generateToMeta({ ...table, glueTableProperties: '*' });
    return metadata.glueTableProperties?.cbs_modified;
  } catch (error) {
    if (isLakekitError(error, 'TABLE_NOT_FOUND')) return undefined;
    throw error;
  }
}

const { modified } = await getCbsTableInfo(id, { odata: 'v3' });
if (modified === (await lastLoaded())) {
  console.log(`${id} is unchanged since ${modified}.`);
} else {
  const source = await scanCbsTable(id, { odata: 'v3' });
  const report = await writeDataset(url, source, { mode: 'overwrite', partitionBy: ['Perioden'] });
  const { metadata, partitions } = report;
  const { sync } = await glue.generateFromMeta(metadata, { ...target, partitions, prune: true });

  // The stamp goes on last, so that a run that dies half-way is done again.
  const stamped = metadata.with({ glue_table_properties: { cbs_modified: source.modified } });
  await glue.generateFromMeta(stamped, target);
  console.log(`Loaded ${report.rows} rows of ${id}. Partitions: ${JSON.stringify(sync)}`);
}
