// Tells span rules from a trace in JSON. Whether they are valid is for the core to say.
import { joinBytes } from './input.js';

const MAX_RULES_BYTES = 1 << 20;
/** Their key comes within this many characters. */
const MAX_PREAMBLE = 64 << 10;
const PIECE_BYTES = 4 << 10;
/** Jaeger's and OpenTelemetry's files have "spans" too. */
const KEY_OF_A_TRACE = /"(traceEvents|ph|traceId|traceID|trace_id)"\s?:/;
const LONGEST_KEY = '"traceEvents" :'.length;

/** Without its zeros and its mark, UTF-16 reads as ASCII. */
const asciiOf = (bytes: Uint8Array): string =>
  new TextDecoder().decode(bytes.filter((byte) => byte > 0 && byte < 0x80));

function hasSpansAtTop(json: string): boolean {
  let depth = 0;
  for (const [token] of json.matchAll(/"spans"\s*:|"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g)) {
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    else if (depth === 1 && /^"spans"\s*:/.test(token)) return true;
  }
  return false;
}

/**
 * All of a file, if it is span rules. `next` gives its pieces, and none at the end. A trace is known by its
 * first event at the latest, so a live stream is not held up.
 */
export async function readSpanRules(
  head: Uint8Array,
  next: (size: number) => Promise<Uint8Array>,
): Promise<Uint8Array | undefined> {
  const pieces: Uint8Array[] = [];
  let [size, preamble, recent, hasOpened] = [0, '', '', false];
  for (let piece = head; piece.length > 0; piece = await next(PIECE_BYTES)) {
    const text = asciiOf(piece);
    if (!hasOpened && !/^\s*(\{|$)/.test(text)) return undefined;
    hasOpened ||= text.includes('{');
    recent = recent.slice(-LONGEST_KEY) + text;
    size += piece.length;
    if (size > (hasOpened ? MAX_RULES_BYTES : PIECE_BYTES) || KEY_OF_A_TRACE.test(recent)) return undefined;
    pieces.push(piece.slice());
    if (preamble.length >= MAX_PREAMBLE) continue;
    preamble += text;
    if (preamble.length >= MAX_PREAMBLE && !hasSpansAtTop(preamble)) return undefined;
  }
  return hasSpansAtTop(preamble) ? joinBytes(pieces) : undefined;
}

export async function spanRulesIn(file: Blob): Promise<Uint8Array | undefined> {
  if (file.size > MAX_RULES_BYTES) return undefined;
  let at = 0;
  const next = async (size: number): Promise<Uint8Array> => {
    at += size;
    return new Uint8Array(await file.slice(at - size, at).arrayBuffer());
  };
  return readSpanRules(await next(PIECE_BYTES), next);
}
