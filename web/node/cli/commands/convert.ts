import { convertInputs, type OutputFormat } from '../../../lib/convert.js';
import { defineCommand } from '../command.js';
import { writeOutput } from '../output-file.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';

export const command = defineCommand({
  usage: 'convert PATH... [-o OUT] [--to FORMAT]',
  about: 'Converts a trace to Trace Event JSON.',
  flags: {
    output: { short: 'o', value: 'OUT', help: 'write this file instead of standard output' },
    to: { value: 'FORMAT', help: 'json' },
    ...READING_FLAGS,
  },
  async run(paths, flags) {
    const options = { ...readingOptions(flags), to: flags.to as OutputFormat | undefined };
    await writeOutput(flags.output, convertInputs(await inputsOf(paths), options));
    return 0;
  },
});
