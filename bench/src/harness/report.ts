import { formatTable } from '@lakekit/metadata/cli';
import type { Measurement } from './measure.ts';

const HEADER = ['', 'role', 'seconds', 'times ours', 'peak MB'];

/** A ratio above 1 means that the contender takes longer than we do. */
export function formatMeasurements(name: string, measurements: readonly Measurement[]): string {
  const ours = measurements.find(({ contender }) => contender.role === 'ours')?.seconds;
  const rows = measurements.map(({ contender, seconds, peakBytes }) => [
    contender.name,
    contender.role,
    seconds.toFixed(seconds < 1 ? 3 : 2),
    ours ? (seconds / ours).toFixed(2) : null,
    peakBytes > 0 ? Math.round(peakBytes / 1e6) : null,
  ]);
  return `\n${name}\n${formatTable(HEADER, rows).replaceAll(/^/gm, '  ')}`;
}
