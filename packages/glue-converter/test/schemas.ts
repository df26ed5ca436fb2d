import { expect } from 'vitest';

/** `columns({ id: 'int64' })` is `[{ name: 'id', type: 'int64' }]`. */
export function columns(types) {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}

export function schema(fields = {}) {
  return {
    name: 'trips',
    database_name: 'travel',
    table_location: 's3://bucket/trips/',
    file_format: 'parquet',
    columns: columns({ id: 'int64', city: 'string' }),
    ...fields,
  };
}

export function warningLog() {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  return { warnings, onWarning, codes: () => warnings.map(({ code }) => code) };
}

export function failure(code, text = '') {
  return expect.objectContaining({ code, message: expect.stringContaining(text) });
}

export function typesOf(glueColumns) {
  return Object.fromEntries(glueColumns.map(({ Name, Type }) => [Name, Type]));
}
