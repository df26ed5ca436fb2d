import type { Workload } from './workload.ts';

const KEYED = ['--key', 'id', '--no-raw'];

/** Into an empty table the plain upsert is the faster script, and in a reload the other. */
export async function firstKeyedLoad(load: Workload): Promise<void> {
  const file = await load.file();
  const floor = [load.copy(file), 'alter table t add primary key (id)'];
  await load.compare(
    load.ours('command', [file, ...KEYED]),
    load.psql('psql plain upsert', load.plainUpsert(file), load.table(', primary key (id)')),
    { ...load.psql('psql \\copy, then the key', floor, load.table()), role: 'floor', runs: 1 },
  );
}

export async function reload(load: Workload): Promise<void> {
  const file = await load.changedFile();
  const filled = load.loaded([await load.file(), ...KEYED]);
  await load.compare(
    load.ours('command', [file, ...KEYED], filled),
    load.psql('psql upsert', load.upsert(file), filled),
  );
}

export async function history(load: Workload): Promise<void> {
  const file = await load.changedFile();
  const flags = [...KEYED, '--on-change', 'history'];
  const filled = load.loaded([await load.file(), ...flags]);
  await load.compare(
    load.ours('command', [file, ...flags], filled),
    load.psql('psql script', load.history(file), filled),
  );
}

export async function shadow(load: Workload): Promise<void> {
  const file = await load.changedFile();
  const flags = [...KEYED, '--shadow', 'kind=kind_now'];
  const filled = load.loaded([await load.file(), ...flags]);
  const script = [
    ...load.stage(file),
    `update t set (kind_now, price, units) = (s.kind, s.price, s.units) from s
      where t.id = s.id and (kind_now, t.price, t.units) is distinct from (s.kind, s.price, s.units)`,
    'insert into t select *, kind from s where not exists (select from t where t.id = s.id)',
  ];
  await load.compare(
    load.ours('command', [file, ...flags], filled),
    load.psql('psql script', script, filled),
  );
}

export async function snapshot(load: Workload): Promise<void> {
  const file = await load.file('fewer.csv', {}, Math.ceil(load.rows * 0.99));
  const filled = load.loaded([await load.file(), ...KEYED]);
  const script = [
    ...load.upsert(file),
    'delete from t where not exists (select from s where s.id = t.id)',
  ];
  await load.compare(
    load.ours('command', [file, ...KEYED, '--missing', 'delete'], filled),
    load.psql('psql script', script, filled),
  );
}
