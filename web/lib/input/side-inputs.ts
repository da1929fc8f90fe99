// Files that are no trace, but tell how to read one. They are found by their content among a trace's files.
import { TraceError, TraceWarning } from '../api/problems.js';
import { CoreDecoder } from '../bindings/core-decoder.js';
import { TD_ORDER_WHOLE } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { type Input, type SideInput, withWarnings } from './input.js';

/** Throws what is wrong with it. */
export async function checkSideInput({ kind, path, bytes }: SideInput): Promise<void> {
  try {
    new CoreDecoder(await Instance.create(), [''], TD_ORDER_WHOLE, { [kind]: bytes });
  } catch (error) {
    throw error instanceof TraceError ? new TraceError(error.code, error.message, path || undefined) : error;
  }
}

/** Gives each file the side inputs that came with it. A faulty one costs a warning, as any stray file does. */
export async function withSideInputs(files: readonly Input[], found: readonly SideInput[]): Promise<Input[]> {
  if (!found[0]) return [...files];
  if (files.length === 0) {
    const cause = 'these are span rules, not a trace; open them together with a CTF trace';
    throw new TraceError('unknown-format', cause, found[0].path || undefined);
  }
  const sideInputs: SideInput[] = [];
  const warnings: TraceWarning[] = [];
  for (const side of found) {
    await checkSideInput({ ...side, path: '' }).then(
      () => sideInputs.push(side),
      ({ code, message }: TraceError) =>
        warnings.push(new TraceWarning(code, message, side.path || undefined)),
    );
  }
  return withWarnings(
    files.map((file) => ({ ...file, sideInputs })),
    warnings,
  );
}

function areEqual(one: Uint8Array, given: unknown): boolean {
  const other = typeof given === 'string' ? new TextEncoder().encode(given) : given;
  return (
    other instanceof Uint8Array && one.length === other.length && one.every((byte, at) => byte === other[at])
  );
}

/** The options that the side inputs of these files amount to. One that is given wins, and then the first. */
export function sideOptions<Spans = never>(inputs: readonly Input[], given: { spans?: Spans }) {
  const rules = [...new Set(inputs.flatMap((input) => input.sideInputs ?? []))];
  const spans = given.spans ?? rules[0]?.bytes;
  const cause = 'these span rules are not used, since others were given first';
  const notices = rules
    .filter(({ bytes }) => !areEqual(bytes, spans))
    .map(({ path }) => new TraceWarning('notice', cause, path || undefined));
  return { options: { spans }, notices };
}
