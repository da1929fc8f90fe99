// A decoder's options, and their way into a td_decoder_options.
import { type Filter, storeFilter, storeTexts } from '../api/filter.js';
import { TraceError, type TraceWarning } from '../api/problems.js';
import type { Input } from '../input/input.js';
import type { Source } from '../input/sources.js';
import {
  type Format,
  type Pointer,
  TD_ACCESS_ON_DEMAND,
  TD_ACCESS_UP_FRONT,
  td_bytes,
  td_decoder_options,
  td_decoder_tuning,
  type td_order,
  td_symbol_file,
} from './generated.js';
import type { Instance } from './instance.js';

export interface DecoderOptions {
  /** Accept only this format. By default it is found from the content. */
  format?: Format | undefined;
  /** Span rules for CTF: a rule file's text or bytes, or what that parses to. */
  spans?: string | Uint8Array | object | undefined;
  /** Programs, libraries, debug files, a copy of kallsyms or JIT maps, which name the trace's addresses. */
  symbols?: Source | undefined;
  /** Give only this part of the trace. */
  filter?: Filter | undefined;
  /** What samples are weighed by: the name of one of `info.values`. */
  value?: string | undefined;
  /** `'start'` starts all recordings together, whatever their clocks say. */
  align?: 'start' | undefined;
  /** Fail at the first warning. */
  strict?: boolean | undefined;
  onWarning?: ((warning: TraceWarning) => void) | undefined;
}

/** What the package's own consumers can do without. See td_decoder_tuning. */
export interface Tuning {
  countsStrays?: boolean;
  ignoresPlacing?: boolean;
  leavesSorting?: boolean;
  /** The top-level args to keep, if not all. */
  keptArgs?: readonly string[] | undefined;
}

/** The files that `symbols` has led to. */
export interface Naming {
  symbolFiles?: readonly Input[];
  /** For a caller that cannot wait for them once the trace has begun. */
  readsSymbolsFirst?: boolean;
}

/** Which of two passes a decoder is, where it takes both. */
export interface Pass {
  isSurvey?: boolean;
  survey?: Pointer;
}

function spanBytes(spans: DecoderOptions['spans']): Uint8Array | undefined {
  if (spans === undefined) return undefined;
  const bytes =
    spans instanceof Uint8Array
      ? spans
      : new TextEncoder().encode(typeof spans === 'string' ? spans : JSON.stringify(spans));
  return bytes.length > 0 ? bytes : Uint8Array.of(0x20); // To the core, no bytes mean no rules.
}

function storeSymbolFiles(instance: Instance, files: readonly Input[]): Pointer {
  const { sizeof, path } = td_symbol_file;
  const paths = files.map((file, index) => [index * sizeof + path, instance.store(file.path)]);
  return instance.storeStruct(files.length * sizeof, Object.fromEntries(paths));
}

export function storeOptions(
  instance: Instance,
  paths: readonly string[],
  order: td_order,
  options: DecoderOptions,
  pass: Pass & Naming,
): Pointer {
  if ((options.align ?? 'start') !== 'start')
    throw new TraceError(
      'invalid-argument',
      `recordings can be aligned at their "start", not at "${options.align}"`,
    );
  const at = td_decoder_options;
  const spans = spanBytes(options.spans);
  return instance.storeStruct(at.sizeof, {
    [at.format]: instance.store(options.format ?? undefined),
    [at.paths]: storeTexts(instance, paths),
    [at.path_count]: paths.length,
    [at.order]: order,
    [at.spans + td_bytes.data]: instance.store(spans),
    [at.spans + td_bytes.size]: spans?.length,
    [at.filter]: storeFilter(instance, options),
    [at.is_survey]: pass.isSurvey,
    [at.survey]: pass.survey,
    [at.value]: instance.store(options.value ?? undefined),
    [at.symbols]: storeSymbolFiles(instance, pass.symbolFiles ?? []),
    [at.symbol_count]: pass.symbolFiles?.length,
    [at.aligns_starts]: options.align === 'start',
  });
}

export function storeTuning(instance: Instance, tuning: Tuning & Naming): Pointer {
  const at = td_decoder_tuning;
  return instance.storeStruct(at.sizeof, {
    [at.symbol_access]: tuning.readsSymbolsFirst ? TD_ACCESS_UP_FRONT : TD_ACCESS_ON_DEMAND,
    [at.counts_strays]: tuning.countsStrays,
    [at.ignores_placing]: tuning.ignoresPlacing,
    [at.leaves_sorting]: tuning.leavesSorting,
    [at.trims_args]: !!tuning.keptArgs,
    [at.kept_args]: storeTexts(instance, tuning.keptArgs ?? []),
    [at.kept_arg_count]: tuning.keptArgs?.length,
  });
}
