// Calls to a worker, and its reports of progress.
import { TraceError, type TraceErrorCode } from '../api/problems.js';

// biome-ignore lint/suspicious/noExplicitAny: it has to accept methods with any parameters.
type Methods = Record<string, (...args: any[]) => unknown>;

export type Remote<Local extends Methods> = {
  [Name in keyof Local]: (...args: Parameters<Local[Name]>) => Promise<Awaited<ReturnType<Local[Name]>>>;
};

interface Failure {
  name: string;
  message: string;
  code?: TraceErrorCode;
  file?: string | undefined;
  offset?: number | undefined;
}

/** A worker, as its owner sees it. */
export interface Thread {
  post(message: unknown, moved: Transferable[]): void;
  /** Says whether a call is under way, which has to keep the process alive. */
  hold?(isBusy: boolean): void;
  end(): void;
}

export type ThreadStarter = (
  onMessage: (message: never) => void,
  onFailure: (error: Error) => void,
) => Thread;

/** A worker's own end of the line. */
export interface Port {
  onmessage: ((event: MessageEvent) => void) | null;
  postMessage(message: unknown, moved: Transferable[]): void;
}

type Call = { id: number; method: string; args: unknown[] };
type Reply<Report> = { id: number; result?: unknown; failure?: Failure } | { report: Report };

function failureOf(error: unknown): Failure {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  return error instanceof TraceError
    ? { name, message, code: error.code, file: error.file, offset: error.offset }
    : { name, message };
}

function errorOf({ name, message, code, file, offset }: Failure): Error {
  return Object.assign(code ? new TraceError(code, '', file, offset) : new Error(), { name, message });
}

export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

/** A member `data` that is a stream or an ArrayBuffer moves to the other thread, and is not copied. */
function movedIn(values: unknown[]): Transferable[] {
  return values.flat().flatMap((value) => {
    const data = (value as { data?: unknown } | undefined)?.data;
    return data instanceof ReadableStream || data instanceof ArrayBuffer ? [data] : [];
  });
}

/** In the worker: answers its owner's calls. */
export function serve(methods: Methods, port: Port = self as Port): void {
  port.onmessage = async ({ data: { id, method, args } }: MessageEvent<Call>) => {
    try {
      const result = await methods[method]!(...args);
      port.postMessage({ id, result }, movedIn([result]));
    } catch (error) {
      port.postMessage({ id, failure: failureOf(error) }, []);
    }
  };
}

export function report<Report>(value: Report): void {
  postMessage({ report: value });
}

/** A worker, and the calls to it that are under way. */
export class Connection<Local extends Methods, Report = never> {
  readonly call = new Proxy({} as Remote<Local>, {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        this.#send(method, args),
  });
  onReport: ((report: Report) => void) | undefined;
  readonly #thread: Thread | undefined;
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #nextId = 0;
  #closedBy: Error | undefined;

  constructor(start: ThreadStarter) {
    try {
      this.#thread = start(
        (reply: Reply<Report>) => this.#receive(reply),
        (error) => this.close(error),
      );
    } catch (error) {
      this.#closedBy = error as Error;
    }
  }

  #receive(reply: Reply<Report>): void {
    if (this.#closedBy) return;
    if ('report' in reply) {
      this.onReport?.(reply.report);
      return;
    }
    const waiting = this.#pending.get(reply.id)!;
    this.#pending.delete(reply.id);
    if (this.#pending.size === 0) this.#thread!.hold?.(false);
    if (reply.failure) waiting.reject(errorOf(reply.failure));
    else waiting.resolve(reply.result);
  }

  #send(method: string, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = this.#nextId++;
      this.#thread!.post({ id, method, args } satisfies Call, movedIn(args));
      this.#thread!.hold?.(true);
      this.#pending.set(id, { resolve, reject });
    });
  }

  /** Ends the worker, which frees all of its memory at once. Calls under way fail with `reason`. */
  close(reason: Error = new DOMException('the trace was closed', 'AbortError')): void {
    this.#closedBy ??= reason;
    this.#thread?.end();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}
