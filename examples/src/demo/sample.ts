import { writeFile } from 'node:fs/promises';
import { seededRandom } from '@lakekit/testkit';

const REGIONS = ['north', 'east', 'south', 'west'];
const PRODUCTS = ['kettle', 'lamp', 'mug', 'rug', 'stool', 'vase'];
const ORDERS = 5000;

/** Made-up orders, the same each time. */
export async function writeSampleCsv(path: string): Promise<string> {
  const random = seededRandom(1);
  const lines = Array.from({ length: ORDERS }, (_, index) => {
    const day = new Date(Date.UTC(2024, 0, 1 + random.below(366))).toISOString().slice(0, 10);
    const amount = (random.below(20_000) / 100).toFixed(2);
    return [index + 1, day, random.pick(REGIONS), random.pick(PRODUCTS), amount].join(',');
  });
  await writeFile(path, `order_id,ordered_on,region,product,amount\n${lines.join('\n')}\n`);
  return path;
}
