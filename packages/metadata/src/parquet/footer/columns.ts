import { type DataType, MAX_TYPE_DEPTH } from '../../types/data-type.ts';
import { unsupportedFile } from '../errors.ts';
import type { SchemaElement } from '../format/structs.ts';
import { annotationOf, leafType } from './leaf-type.ts';

/** A top-level column as the file's own schema describes it. */
export interface FileColumn {
  readonly name: string;
  readonly type: DataType;
  readonly nullable: boolean;
  /** Its part of the schema, depth first. */
  readonly elements: readonly SchemaElement[];
  /** Where its chunks are in each row group: one for each column of values inside it. */
  readonly firstChunk: number;
  readonly chunkCount: number;
}

interface Node {
  readonly element: SchemaElement;
  readonly children: readonly Node[];
}

type Refuse = (content: string) => never;

/** A list or a map takes two levels. */
const MAX_LEVELS = 2 * MAX_TYPE_DEPTH + 1;

export function fileColumns(file: string, schema: readonly SchemaElement[]): FileColumn[] {
  let next = 1;
  let chunks = 0;
  const readNode = (level: number): Node => {
    const element = schema[next++];
    if (!element) throw new Error('its schema ends early');
    if (level > MAX_LEVELS)
      throw unsupportedFile(file, `it nests more than ${MAX_TYPE_DEPTH} deep`);
    const children: Node[] = [];
    while (children.length < (element.childCount ?? 0)) children.push(readNode(level + 1));
    if (children.length === 0) chunks++;
    return { element, children };
  };
  const columns: FileColumn[] = [];
  while (next < schema.length) {
    const [first, firstChunk] = [next, chunks];
    const node = readNode(1);
    const { name, repetition } = node.element;
    const type = fieldType(node, (content) => {
      throw unsupportedFile(file, `column "${name}" holds ${content}`, name);
    });
    const place = {
      elements: schema.slice(first, next),
      firstChunk,
      chunkCount: chunks - firstChunk,
    };
    columns.push({ name, type, nullable: repetition === 'OPTIONAL', ...place });
  }
  if (columns.length !== schema[0]?.childCount) throw new Error('its schema miscounts the columns');
  return columns;
}

function fieldType(node: Node, refuse: Refuse): DataType {
  const type = valueType(node, refuse);
  return node.element.repetition === 'REPEATED' ? listOf(type) : type;
}

function valueType(node: Node, refuse: Refuse): DataType {
  const [repeated] = node.children;
  if (!repeated) {
    const type = node.element.type ? leafType(node.element) : 'a struct without fields';
    return typeof type === 'string' ? refuse(type) : type;
  }
  const { list, map } = annotationOf(node.element);
  const [key, value] = repeated.children;
  if (map && key && value) {
    return { kind: 'map', key: fieldType(key, refuse), value: fieldType(value, refuse) };
  }
  if (list || map) return listOf(itemType(node.element.name, repeated, refuse));
  return structType(node, refuse);
}

/** The format's "backward-compatibility rules": older writers left out the middle level. */
function itemType(listName: string, repeated: Node, refuse: Refuse): DataType {
  const [only, second] = repeated.children;
  if (!only) return valueType(repeated, refuse);
  const isNamedAsItem = ['array', `${listName}_tuple`].includes(repeated.element.name);
  const isItem = second || (isNamedAsItem && only.element.repetition !== 'REPEATED');
  return isItem ? structType(repeated, refuse) : fieldType(only, refuse);
}

function structType({ children }: Node, refuse: Refuse): DataType {
  const fields = children.map((node) => ({
    name: node.element.name,
    type: fieldType(node, refuse),
  }));
  return { kind: 'struct', fields };
}

function listOf(item: DataType): DataType {
  return { kind: 'list', large: false, item };
}
