import { commandOf } from '@lakekit/testkit';
import type { Contender } from '../../harness/contender.ts';
import type { Workload } from './workload.ts';

async function besideItsStatement(load: Workload, args: readonly string[], statement: string) {
  const filled = load.loaded([await load.file()]);
  const command = [commandOf('pg-ingest'), ...args, '--db', load.url];
  const floor: Contender = {
    ...load.psql('its statement in psql', [statement], filled),
    role: 'floor',
  };
  await load.compare(load.contender('command', 'ours', command, filled), floor);
}

export function reconcile(load: Workload): Promise<void> {
  return besideItsStatement(
    load,
    ['reconcile', 't'],
    'select count(*) from t_raw where load_id = 1',
  );
}

export function prune(load: Workload): Promise<void> {
  return besideItsStatement(
    load,
    ['prune', '--older-than', '0h'],
    'delete from t_raw where load_id = 1',
  );
}
