import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ioError, printable } from '../../../lib/api/problems.js';
import { htmlPieces } from '../../../lib/presentation/saved-html.js';
import { siteFiles, viewerScript } from '../../site.js';
import { defineCommand, UsageError } from '../command.js';
import { writeOutput } from '../output-file.js';
import { print } from '../terminal.js';

async function* piecesOf(text: string): AsyncGenerator<Uint8Array> {
  yield Buffer.from(text);
}

export const command = defineCommand({
  usage: 'site DIR [--single-file]',
  about: 'Writes the static viewer into DIR, for any file server.',
  flags: {
    'single-file': {
      help: 'write only index.html, which also works from file://; DIR may then be a name in .html',
    },
  },
  async run(operands, flags) {
    const [target] = operands;
    if (target === undefined || operands.length > 1) throw new UsageError('name one folder for the site');
    const isSingle = flags['single-file'];
    const page = isSingle && /\.html?$/i.test(target) ? target : join(target, 'index.html');
    try {
      mkdirSync(dirname(page), { recursive: true });
    } catch (error) {
      throw ioError(error, dirname(page));
    }
    if (isSingle) await writeOutput(page, htmlPieces(viewerScript()));
    else
      for (const [name, text] of Object.entries(siteFiles()))
        await writeOutput(join(target, name), piecesOf(text));
    return print(`Wrote the viewer to ${printable(page)}\n`);
  },
});
