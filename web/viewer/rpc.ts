// Calls from the page to its worker, and the worker's reports of progress.
import { TraceError, type TraceErrorCode } from '../lib/api/problems.js';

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

const BLOCKED =
  'The browser has blocked the worker that reads traces. If this page has a Content-Security-Policy, that has to allow “worker-src blob:”.';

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

/** In the worker: answers the page's calls. */
export function serve(methods: Methods): void {
  self.onmessage = async ({ data: { id, method, args } }: MessageEvent<Call>) => {
    try {
      postMessage({ id, result: await methods[method]!(...args) });
    } catch (error) {
      postMessage({ id, failure: failureOf(error) });
    }
  };
}

export function report<Report>(value: Report): void {
  postMessage({ report: value });
}

function streamsIn(args: unknown[]): ReadableStream[] {
  return args.flat().flatMap((arg) => {
    const data = (arg as { data?: unknown } | undefined)?.data;
    return data instanceof ReadableStream ? [data] : [];
  });
}

/** On the page: a worker, and the calls to it that are under way. */
export class Connection<Local extends Methods, Report> {
  readonly call = new Proxy({} as Remote<Local>, {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        this.#send(method, args),
  });
  onReport: ((report: Report) => void) | undefined;
  readonly #worker: Worker | undefined;
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #nextId = 0;
  #closedBy: Error | undefined;

  constructor(script: string) {
    try {
      this.#worker = new Worker(script);
    } catch {
      this.#closedBy = new Error(BLOCKED);
      return;
    }
    this.#worker.onerror = (event) => {
      event.preventDefault();
      // What a running worker throws has a message.
      this.close(new Error(event.message ? `The background worker has failed: ${event.message}` : BLOCKED));
    };
    this.#worker.onmessage = ({ data }: MessageEvent<Reply<Report>>) => {
      if (this.#closedBy) return;
      if ('report' in data) return this.onReport?.(data.report);
      const waiting = this.#pending.get(data.id)!;
      this.#pending.delete(data.id);
      if (data.failure) waiting.reject(errorOf(data.failure));
      else waiting.resolve(data.result);
    };
  }

  #send(method: string, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = this.#nextId++;
      this.#worker!.postMessage({ id, method, args } satisfies Call, streamsIn(args));
      this.#pending.set(id, { resolve, reject });
    });
  }

  /** Ends the worker, which frees all of its memory at once. Calls under way fail with `reason`. */
  close(reason: Error = new DOMException('the trace was closed', 'AbortError')): void {
    this.#closedBy ??= reason;
    this.#worker?.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}
