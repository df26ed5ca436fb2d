// For reading JSON that becomes no columns. Nothing here loads Arrow.
export { isValueError, locateError } from '../arrow/values/value-error.ts';
export {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  END,
  JsonCursor,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  startsNumber,
} from './cursor.ts';
export { JsonSyntaxError } from './syntax-error.ts';
