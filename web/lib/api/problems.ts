export type TraceErrorCode =
  | 'empty'
  | 'unknown-format'
  | 'unsupported-version'
  | 'damaged'
  | 'limit'
  | 'out-of-memory'
  | 'invalid-argument'
  | 'invalid-span-rules'
  | 'io'
  | 'strict';

/** Text from a trace, made safe to print: control and direction characters become escapes. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code}`;
  });
}

function describe(cause: string, file: string | undefined, offset: number | undefined): string {
  return printable(`${file ? `${file}: ` : ''}${cause}${offset === undefined ? '' : ` (at byte ${offset})`}`);
}

/** Something is wrong with the trace, but its whole events are still given. */
export class TraceWarning {
  /** The file, the cause and the offset in one line. */
  readonly message: string;

  constructor(
    /** `notice` where nothing is broken. */
    readonly code: TraceErrorCode | 'notice',
    cause: string,
    readonly file?: string,
    /** In bytes, after decompression. */
    readonly offset?: number,
  ) {
    this.message = describe(cause, file, offset);
  }

  toString(): string {
    return this.message;
  }
}

/** The trace cannot be read. The message has the file, the cause and the offset. */
export class TraceError extends Error {
  override readonly name = 'TraceError';

  constructor(
    readonly code: TraceErrorCode,
    cause: string,
    readonly file?: string,
    /** In bytes, after decompression. */
    readonly offset?: number,
  ) {
    super(describe(cause, file, offset));
  }
}

/** A warning as an error, by default with its own code. */
export function errorFrom(warning: TraceWarning, code = warning.code as TraceErrorCode): TraceError {
  const error = new TraceError(code, '', warning.file, warning.offset);
  error.message = warning.message;
  return error;
}

/** The error for a warning under the `strict` option. */
export function strictError(warning: TraceWarning): TraceError {
  return errorFrom(warning, 'strict');
}

/** The error for a failure to read or write, worded without the system's code and call. */
export function ioError(cause: unknown, file?: string): TraceError {
  if (cause instanceof TraceError) return cause;
  const message = cause instanceof Error ? cause.message : String(cause);
  const error = new TraceError('io', /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message, file || undefined);
  error.cause = cause;
  return error;
}
