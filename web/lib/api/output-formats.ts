/** What `convert` writes. */
export type OutputFormat = 'json' | 'jsonl' | 'perfetto' | 'spall' | 'spall-v1' | 'cvf' | 'folded' | 'pprof';

interface OutputDescription {
  title: string;
  /** The usual one comes first. */
  extensions: readonly string[];
  isText: boolean;
}

export const OUTPUT_FORMATS: Record<OutputFormat, OutputDescription> = {
  json: { title: 'Trace Event JSON', extensions: ['.json'], isText: true },
  jsonl: { title: 'JSON Lines', extensions: ['.jsonl', '.ndjson'], isText: true },
  perfetto: {
    title: 'Perfetto',
    extensions: ['.pftrace', '.perfetto-trace', '.perfetto', '.pb'],
    isText: false,
  },
  spall: { title: 'Spall', extensions: ['.spall'], isText: false },
  'spall-v1': { title: 'Spall, version 1', extensions: ['.spall'], isText: false },
  cvf: { title: 'VizTracer CVF', extensions: ['.cvf'], isText: false },
  folded: { title: 'Folded stacks', extensions: ['.folded', '.collapsed'], isText: true },
  pprof: { title: 'pprof', extensions: ['.pprof'], isText: false },
};
