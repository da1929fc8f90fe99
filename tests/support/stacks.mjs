// The weights of call paths, for formats of samples.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { assertChunkingNeverShows, convertedBytes, expectedIn, fixture, fixturePath } from './traces.mjs';

const EXPECTED = 'expected.json';

/** `[path, weight]` pairs as an object, with equal paths added up and without those that weigh nothing. */
export function summed(pairs) {
  const sums = new Map();
  for (const [path, weight] of pairs) sums.set(path, (sums.get(path) ?? 0) + weight);
  return Object.fromEntries([...sums].filter(([, weight]) => weight !== 0));
}

/** Folded output, as an object from each path to its weight. */
export async function foldedOf(source, options) {
  const lines = String(await convertedBytes(source, { ...options, to: 'folded' })).split('\n');
  const split = (line, space = line.lastIndexOf(' ')) => [
    line.slice(0, space),
    Number(line.slice(space + 1)),
  ];
  return summed(lines.filter(Boolean).map((line) => split(line)));
}

/**
 * The folder has a profile's files beside `expected.json`, with the stacks that its reference reader gave
 * for each value and thread, and perhaps symbol files in `bin`. Resolves to the messages of the warnings.
 */
export async function assertStacksAsExpected(folder, tolerance = 0) {
  const names = readdirSync(fixturePath(folder)).filter(
    (name) => !name.startsWith(EXPECTED) && name !== 'bin',
  );
  const symbols = [fixturePath(`${folder}/bin`)].find(existsSync);
  const files = Object.fromEntries(names.map((name) => [name, fixture(`${folder}/${name}`)]));
  const { error, info } = await assertChunkingNeverShows(files, { symbols });
  assert.equal(error, undefined);
  const source = names.map((path) => ({ path, data: files[path] }));
  for (const { flags = [], stacks } of expectedIn(`${folder}/${EXPECTED}`).runs) {
    const flag = (name) => (flags.includes(name) ? flags[flags.indexOf(name) + 1] : undefined);
    const filter = flag('--thread') && { thread: flag('--thread') };
    const actual = Object.entries(await foldedOf(source, { value: flag('--value'), filter, symbols }));
    const pathOf = (frames) => frames.map((frame) => frame.replaceAll(';', ',')).join(';');
    const expected = stacks
      .filter(({ frames }) => frames.length > 0)
      .map(({ frames, weight }) => [pathOf(frames), -weight]);
    const wrong = Object.entries(summed([...actual, ...expected])).filter(
      ([, surplus]) => !(Math.abs(surplus) <= tolerance),
    );
    assert.deepEqual(wrong, [], `with the flags "${flags.join(' ')}"`);
  }
  return info.warnings.map(String);
}
