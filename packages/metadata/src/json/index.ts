export { type InferenceOptions, JsonInference } from './inference.ts';
export { type Key, KeyReader } from './keys.ts';
export { emptyRange, type NumberRange, widenRange } from './number-range.ts';
export type { JsonPath } from './paths.ts';
export { decodeJson, inferJson } from './read-json.ts';
export {
  RecordDecoder,
  type RecordDecoderOptions,
  type RecordSink,
  refuseNonObject,
} from './record-decoder.ts';
export { type JsonRecord, RecordStream, type RecordStreamOptions } from './record-stream.ts';
export * from './syntax.ts';
export type { ValueDecoder, ValueOptions, ValuePlace } from './values.ts';
