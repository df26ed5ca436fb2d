// Parquet's UUID and JSON are read as bytes and as text. A column that was stored as one of them
// says so in its key `parquet_type`, and is stored that way again.
import type { SchemaElement } from '../format/structs.ts';

const UUID_BYTES = 16;

interface Annotation {
  /** Whether a column of values has the type that can carry it. */
  suits(element: SchemaElement): boolean;
  isOn(element: SchemaElement): boolean;
  readonly fields: Partial<SchemaElement>;
}

const ANNOTATIONS = new Map<unknown, Annotation>([
  [
    'UUID',
    {
      suits: ({ width, logical, converted }) =>
        width === UUID_BYTES && !logical?.decimal && converted !== 'DECIMAL',
      isOn: ({ logical }) => logical?.uuid !== undefined,
      fields: { logical: { uuid: {} } },
    },
  ],
  [
    'JSON',
    {
      suits: (element) => isText(element) || isJson(element),
      isOn: isJson,
      fields: { logical: { json: {} }, converted: 'JSON' },
    },
  ],
]);

function isText({ logical, converted }: SchemaElement): boolean {
  return logical?.string !== undefined || converted === 'UTF8' || converted === 'ENUM';
}

function isJson({ logical, converted }: SchemaElement): boolean {
  return logical?.json !== undefined || converted === 'JSON';
}

/** The annotation that a top-level column has on all of its values that could carry it. */
export function annotationIn(elements: readonly SchemaElement[]): unknown {
  const found = [...ANNOTATIONS].find(([, { suits, isOn }]) => {
    const suitable = elements.filter(suits);
    return suitable.length > 0 && suitable.every(isOn);
  });
  return found?.[0];
}

/** @param types The `parquet_type` for each column of values in the file, in order. */
export function withAnnotations(
  schema: readonly SchemaElement[],
  types: readonly unknown[],
): SchemaElement[] {
  let leaf = 0;
  return schema.map((element) => {
    const annotation = element.childCount ? undefined : ANNOTATIONS.get(types[leaf++]);
    return annotation?.suits(element) ? { ...element, ...annotation.fields } : element;
  });
}
