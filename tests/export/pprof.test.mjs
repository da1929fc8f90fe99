// Has `go tool pprof` read what we write.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { requirePprof } from '../../scripts/lib/packages.mjs';
import { analyzed, summed } from '../answers/traces.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { convertedBytes, fixturePath } from '../support/traces.mjs';

const UNITS = { nanoseconds: 'ns', bytes: 'B', count: 'count' };
const CASES = {
  Spall: [fixturePath('spall/v3-threads-names/trace.spall')],
  utracy: [fixturePath('utracy/two-threads/trace.utracy')],
  vmprof: [fixturePath('vmprof/lines.prof.gz')],
  "vmprof's samples": [fixturePath('vmprof/lines.prof.gz'), 'samples'],
  'a V8 heap profile': [fixturePath('v8/node-heap/app.heapprofile')],
  'a difference': [fixturePath('folded/differential/diff.folded')],
  'more names than one tree holds': [sample(300_000, { uniqueNames: true })],
};

for (const [title, [source, value]] of Object.entries(CASES)) {
  test(`pprof finds the totals of ${title} in our output`, async (t) => {
    const path = join(temporaryFolder(t), 'out.pprof');
    writeFileSync(path, await convertedBytes(source, { to: 'pprof', value, gzip: !value }));
    const [rows, unit] = await analyzed(source, { value }, async (trace) => [
      await trace.totals({ groupBy: ['name'] }),
      trace.info.value.unit,
    ]);
    const flags = ['-top', '-nodefraction=0', '-nodecount=0', '-symbolize=none', `-unit=${UNITS[unit]}`];
    const lines = String(execFileSync(requirePprof(), [...flags, path], { maxBuffer: 2 ** 28 })).matchAll(
      /^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+% {2}(.*)$/gm,
    );
    const theirs = Array.from(lines, ([, self, total, name]) => ({
      name,
      self: Number(self),
      total: Number(total),
    }));
    const byName = (all) => summed(all, ['self', 'total'], ({ name }) => name);
    assert.ok(rows.length > 1);
    assert.deepEqual(byName(theirs), byName(rows));
  });
}
