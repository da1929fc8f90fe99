// All that the package exports. Programs depend on it, so it only grows.
export type { Args, JsonValue } from '../bindings/args.js';
export type { DecoderOptions } from '../bindings/decoder-options.js';
export type { Format } from '../bindings/generated.js';
export type { Progress } from '../bindings/pump.js';
export type { Loss, MissingSymbols, Recording, TraceInfo, Value } from '../bindings/trace-info.js';
export type { FileData, NamedData, Source } from '../input/sources.js';
export type { ChangeRow, Kind, TotalsRow } from '../presentation/rows.js';
export type { Slice } from '../store/slices.js';
export {
  type Analysis,
  analyze,
  type CallNode,
  type CallTreeOptions,
  compare,
  type QueryOptions,
  type TotalsOptions,
} from './analyze.js';
export type { Batch, Columns } from './batch.js';
export { type ConvertOptions, convert } from './convert.js';
export { type DecodeOptions, type Decoding, decode } from './decode.js';
export { TraceDecoderStream } from './decoder-stream.js';
export type { DecodedEvent, TraceEvent } from './events.js';
export type { Filter, Time } from './filter.js';
export type { OutputFormat } from './output-formats.js';
export { TraceError, type TraceErrorCode, type TraceWarning } from './problems.js';
export { createDecoder, type Decoder, type PushOptions } from './push-decoder.js';
