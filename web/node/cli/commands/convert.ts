import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { isatty } from 'node:tty';
import { convertInputs } from '../../../lib/api/convert.js';
import { OUTPUT_FORMATS, type OutputFormat } from '../../../lib/api/output-formats.js';
import { savedHtmlPieces } from '../../html.js';
import { defineCommand, UsageError } from '../command.js';
import { tellMissingSymbols } from '../missing-symbols.js';
import { refuseInputAsOutput, writeOutput } from '../output-file.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { STDOUT } from '../terminal.js';

type Target = OutputFormat | 'html';

const TARGETS = { ...OUTPUT_FORMATS, html: { extensions: ['.html', '.htm'], isText: true } };
const FORMATS = Object.keys(TARGETS) as Target[];

/** JSON under one of these names would mislead, and under one of the second kind so would any format. */
const UNWRITTEN_FORMATS = ['.tracy', '.utracy', '.prof', '.csv', '.svg'];
const UNWRITTEN_PACKINGS = ['.zst', '.zstd', '.lz4', '.xz', '.bz2', '.zip', '.tar', '.tgz'];

function formatOf(output: string, named: string | undefined): Target {
  const extension = extname(output.toLowerCase().replace(/\.gz$/, ''));
  if (UNWRITTEN_PACKINGS.includes(extension))
    throw new UsageError(`tracedrop does not write ${extension} files; end the name in .gz, or use a pipe`);
  if (named !== undefined) return named as Target;
  if (UNWRITTEN_FORMATS.includes(extension))
    throw new UsageError(`tracedrop does not write ${extension} files; name a format with --to`);
  return FORMATS.find((format) => TARGETS[format].extensions.includes(extension)) ?? 'json';
}

async function* gzipped(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  // Loaded here, since it would slow the start of every other conversion.
  const [{ Readable }, { createGzip }] = await Promise.all([import('node:stream'), import('node:zlib')]);
  yield* Readable.from(pieces).compose(createGzip());
}

export const command = defineCommand({
  usage: 'convert PATH... [-o OUT] [--to FORMAT]',
  about: `Converts a trace, or a part of it, to another format.
The format is that of --to, or of OUT's extension, or Trace Event JSON. An OUT that ends in .gz is compressed.`,
  flags: {
    output: { short: 'o', value: 'OUT', help: 'write this file instead of standard output' },
    to: { value: 'FORMAT', help: FORMATS.join(', ') },
    gzip: { help: 'compress the output' },
    ...READING_FLAGS,
  },
  async run(paths, flags) {
    const { output = '-' } = flags;
    if (output === '') throw new UsageError('-o takes the name of a file');
    const to = formatOf(output, flags.to);
    if (!FORMATS.includes(to)) throw new UsageError(`--to takes ${FORMATS.join(', ')}; not "${to}"`);
    const gzip = flags.gzip || /\.gz$/i.test(output);
    if (output === '-' && (gzip || !TARGETS[to].isText) && isatty(STDOUT))
      throw new UsageError('this output is not text; name a file with -o, or redirect it');
    const namedSymbols = (flags.symbols ?? []).filter((path) =>
      statSync(path, { throwIfNoEntry: false })?.isFile(),
    );
    refuseInputAsOutput(flags.output, [paths, flags.spans ?? [], namedSymbols].flat());

    const options = await readingOptions(flags);
    const inputs = await inputsOf(paths);
    if (to === 'html') {
      const page = savedHtmlPieces(inputs, options, tellMissingSymbols);
      await writeOutput(output, gzip ? gzipped(page) : page);
    } else {
      await writeOutput(output, convertInputs(inputs, { ...options, to, gzip }, tellMissingSymbols));
    }
    return 0;
  },
});
