import type { Args, JsonValue } from '../bindings/args.js';

/** A record of the Trace Event Format. Which members it has depends on its phase. */
export interface TraceEvent {
  /** The phase: `X` for a slice, `i` for an instant, `C` for a counter, `M` for a track's name, and so on. */
  ph: string;
  name?: string;
  cat?: string;
  /** A string only where Trace Event JSON gave one, or the number is beyond 2^53. */
  pid?: number | string;
  tid?: number | string;
  /** Microseconds from `info.originNs`. */
  ts?: number;
  dur?: number;
  args?: Args;
  /** Further members, such as `id` and `s`. */
  [member: string]: JsonValue | undefined;
}

type Characters<Text extends string, Found = never> = Text extends `${infer First}${infer Rest}`
  ? Characters<Rest, Found | First>
  : Found;

type OfPhase<Phase extends string, Members extends 'name' | 'ts' | 'dur' | 'args' = never> = TraceEvent & {
  ph: Phase;
} & Required<Pick<TraceEvent, Members>>;

/**
 * A TraceEvent that a test of `ph` narrows to the members that the format asks of that phase. Trace Event JSON
 * passes through as it came, so there a producer can have left one out, as Chromium does the `dur` of what was
 * still running.
 */
export type DecodedEvent =
  | OfPhase<'X', 'name' | 'ts' | 'dur'>
  | OfPhase<Characters<'BiIbn'>, 'name' | 'ts'>
  | OfPhase<Characters<'Eestf'>, 'ts'>
  | OfPhase<'C', 'name' | 'ts' | 'args'>
  | OfPhase<'M', 'name' | 'args'>
  | OfPhase<Characters<'ADFGHJKLNOPQRSTUVWYZacdghjklmopqruvwxyz0123456789!#$%&()*+,-./:;<=>?@[]^_{|}~'> | ''>;
