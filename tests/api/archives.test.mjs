import assert from 'node:assert/strict';
import {
  linkSync,
  openAsBlob,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { seeded } from '../../scripts/generators/random.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { recordedTrace } from '../support/ctf.mjs';
import { chunksOf, oneSlice, sample } from '../support/samples.mjs';
import {
  compressed,
  outputOf,
  skippableFrame,
  streamedZipOf,
  tarOf,
  WRAPPERS,
  writeTree,
} from '../support/tools.mjs';
import { fixture, fixturePath, joined, read, slicesOf } from '../support/traces.mjs';

const LONG_PATH = `${'földer '.repeat(20)}/${'n'.repeat(150)}`;
const namesOf = ({ events }) => slicesOf(events).map(({ name }) => name);
const treeOf = (t, files) => writeTree(temporaryFolder(t), files);
/** A tree of traces that each have one slice, named as the file is. */
const namedTree = (t, names) => treeOf(t, Object.fromEntries(names.map((name) => [name, oneSlice(name)])));

function zipOf(t, cwd, flags = []) {
  const path = join(temporaryFolder(t), 'out.zip');
  outputOf('zip', ['-qr', ...flags, path, '.'], { cwd });
  return readFileSync(path);
}

/** `zip` cannot write method 93, so it stores a compressed file, and the headers are told the truth. */
function zstdZipOf(t, contents) {
  const plain = zipOf(t, treeOf(t, { a: contents }), ['-0']);
  const zip = zipOf(t, treeOf(t, { a: compressed('zstd', contents) }), ['-0']);
  for (const methodAt of [8, zip.lastIndexOf('PK\x01\x02') + 10]) {
    zip.writeUInt16LE(93, methodAt);
    zip.writeUInt32LE(plain.readUInt32LE(14), methodAt + 6);
    zip.writeUInt32LE(contents.length, methodAt + 14);
  }
  return zip;
}

const KINDS = {
  'deflated zip': (t, tree) => zipOf(t, tree),
  'stored zip': (t, tree) => zipOf(t, tree, ['-0']),
  zip64: (t, tree) => zipOf(t, tree, ['-fz']),
  'zip with data descriptors': (_, tree) => streamedZipOf(tree),
  'stored zip with data descriptors': (_, tree) => streamedZipOf(tree, ['-0']),
  'GNU tar': (_, tree) => tarOf(tree, ['--format=gnu', '.']),
  'pax tar': (_, tree) => tarOf(tree, ['--format=pax', '--pax-option=comment=global', '.']),
  'tar in gzip': (_, tree) => compressed('gzip', tarOf(tree)),
  'tar in zstd': (_, tree) => compressed('zstd', tarOf(tree)),
  'tar in LZ4': (_, tree) => compressed('lz4', tarOf(tree), ['-B4']),
  'tar in pzstd': (_, tree) => compressed('pzstd', tarOf(tree)),
  'zip in gzip': (t, tree) => compressed('gzip', zipOf(t, tree)),
  'compressed tar in a zip': (t, tree) => zipOf(t, treeOf(t, { 'job.tgz': compressed('gzip', tarOf(tree)) })),
};

for (const [kind, pack] of Object.entries(KINDS)) {
  test(`a ${kind} gives what its folder does, from any source`, async (t) => {
    const tree = treeOf(t, {
      'a.spall': sample(20_000),
      'b/c.utracy.zst': fixture('utracy/odd-names/trace.utracy.zst'),
      [LONG_PATH]: oneSlice('long'),
    });
    const { events } = await read(tree);
    assert.ok(events.some(({ name }) => name === 'long'));
    const bytes = pack(t, tree);
    const path = join(treeOf(t, { 'no-extension': bytes }), 'no-extension');
    for (const source of [path, bytes, await openAsBlob(path), chunksOf(bytes, 301), new Response(bytes)]) {
      const result = await read(source);
      assert.deepEqual(result.warnings, []);
      assert.deepEqual(result.events, events);
    }
    const piped = tracedrop(['info', '--json', '-'], { input: bytes });
    assert.equal(JSON.parse(piped.stdout).events, events.length);
  });

  test(`a ${kind} that is cut keeps what is whole, and warns`, async (t) => {
    const tree = treeOf(t, { a: sample(3000), b: sample(30_000, { seed: 2 }), c: sample(3000, { seed: 3 }) });
    const bytes = pack(t, tree);
    const keyOf = ({ name, tid, ts }) => `${name} ${tid} ${ts}`;
    const all = new Set((await read(bytes)).events.map(keyOf));
    let before = 0;
    for (const share of [0.3, 0.6, 0.98]) {
      const { events, warnings } = await read({ path: 'cut', data: bytes.subarray(0, share * bytes.length) });
      assert.match(warnings[0], /^cut: .*cut short.*at byte \d+/);
      assert.ok(events.length > before && events.every((event) => all.has(keyOf(event))));
      before = events.length;
    }
    assert.ok(before > 30_000);
  });

  test(`a ${kind} with damaged bytes gives events or a TraceError`, async (t) => {
    const bytes = pack(t, namedTree(t, ['a', 'b', 'c']));
    const used = bytes.findLastIndex((byte) => byte !== 0) + 1;
    const random = seeded(bytes.length);
    for (let round = 0; round < 60; round++) {
      const damaged = Buffer.from(bytes.subarray(0, round % 4 === 0 ? random(used) : undefined));
      for (let i = 0; i < 3; i++) damaged[random(used)] = [0, 255, random(256)][random(3)];
      await read(damaged).catch((error) => {
        assert.equal(error.name, 'TraceError', error.stack);
        assert.notEqual(error.code, 'io', error.cause?.stack);
      });
    }
  });
}

test('an archive of one file per thread is one trace', async () => {
  const folder = fixturePath('spall/zig-tracer-threads');
  const names = readdirSync(folder).filter((name) => name.endsWith('.spall'));
  const { events } = await read(names.map((name) => join(folder, name)));
  assert.deepEqual((await read(tarOf(folder, names.toReversed()))).events, events);
});

test('a tar is found behind an LZ4 block of the largest size, and behind two wrappers', async (t) => {
  const tar = tarOf(treeOf(t, { a: sample(120_000, { uniqueNames: true }) }));
  for (const bytes of [compressed('lz4', tar, ['-B7']), compressed('gzip', compressed('zstd', tar))])
    assert.equal((await read(chunksOf(bytes, 65_536))).events.length, 120_000);
});

test('a tar is read through frames of every kind, and the padding between them', async (t) => {
  const tar = tarOf(namedTree(t, ['a', 'b']));
  const frames = WRAPPERS.flatMap((name, i) => [
    skippableFrame(i * 300),
    compressed(name, tar.subarray(i * 700, i < 2 ? i * 700 + 700 : undefined)),
    Buffer.alloc(i * 3),
  ]);
  const bytes = joined([...frames, skippableFrame(9)]);
  for (const size of [1, 7, bytes.length]) {
    const result = await read(chunksOf(bytes, size));
    assert.deepEqual([namesOf(result), result.warnings], [['a', 'b'], []]);
  }
  const { warnings } = await read(bytes.subarray(0, -1));
  assert.match(warnings[0], /cut short/);
});

test('old tar layouts are read', async (t) => {
  const inPrefix = `${'p'.repeat(90)}/${'q'.repeat(90)}`;
  const tree = treeOf(t, { [inPrefix]: 'junk', short: oneSlice('short') });
  assert.deepEqual(namesOf(await read(tarOf(tree, ['--format=v7', 'short']))), ['short']);
  assert.equal((await read(tarOf(tree, ['--format=ustar', '.']))).info.warnings[0].file, inPrefix);
});

test('a problem names the archive and the file in it', async (t) => {
  const tree = treeOf(t, { good: oneSlice('good'), [LONG_PATH]: sample(10).subarray(0, -3) });
  for (const data of [zipOf(t, tree), tarOf(tree), tarOf(tree, ['--format=pax', '.'])]) {
    const { info } = await read({ path: 'all', data });
    assert.deepEqual(
      info.warnings.map(({ file }) => file),
      [`all/${LONG_PATH}`],
    );
  }
});

test('hidden files, __MACOSX and symbolic links are left out', async (t) => {
  const tree = namedTree(t, ['t/a', 't/._a', '.DS_Store', '.git/b', '__MACOSX/t/a']);
  symlinkSync('a', join(tree, 't/link'));
  for (const archive of [zipOf(t, tree, ['-y']), tarOf(tree)]) {
    const result = await read(archive);
    assert.deepEqual([namesOf(result), result.warnings], [['t/a'], []]);
  }
  assert.deepEqual(namesOf(await read(tarOf(tree, ['.git']))), ['.git/b'], 'unless there is nothing else');
});

test('in a tar, a hard link is a file, and a later file replaces one of the same name', async (t) => {
  const tree = namedTree(t, ['a']);
  linkSync(join(tree, 'a'), join(tree, 'b'));
  assert.deepEqual(namesOf(await read(tarOf(tree))), ['a', 'a']);
  const newer = treeOf(t, { a: oneSlice('newer') });
  assert.deepEqual(namesOf(await read(tarOf(tree, ['a', '-C', newer, 'a']))), ['newer']);
});

test('names in an archive never become paths on disk', (t) => {
  const [work, scratch] = [temporaryFolder(t), temporaryFolder(t)];
  const tree = treeOf(t, { a: oneSlice('a'), b: 'junk', c: 'junk' });
  const renames = [`--transform=s,^b,../../b,`, `--transform=s,^c,${work}/c,`];
  const input = tarOf(tree, ['-P', ...renames, 'a', 'b', 'c']);
  const { stdout } = tracedrop(['info', '--json', '-'], { input, cwd: work, env: { TMPDIR: scratch } });
  const files = JSON.parse(stdout).warnings.map(({ file }) => file);
  assert.deepEqual(files, ['standard input/b', `standard input${work}/c`]);
  assert.deepEqual([readdirSync(work), readdirSync(scratch)], [[], []]);
});

test('a damaged tar header costs only its own file', async (t) => {
  const bytes = tarOf(namedTree(t, ['a', 'b', 'c']), ['a', 'b', 'c']);
  bytes[1024 + 3] ^= 1;
  const result = await read(bytes);
  assert.deepEqual(namesOf(result), ['a', 'c']);
  assert.match(result.warnings.join(), /header of the tar archive is damaged.*at byte 1024/);
});

test('a wrong checksum is reported, and fails under strict', async (t) => {
  // Tracy and vmprof know their own end, and so need none of what follows it.
  const vmprof = gunzipSync(fixture('vmprof/lines.prof.gz'));
  for (const trace of [sample(5000), fixture('tracy/v0.13-crash/trace.tracy'), vmprof]) {
    const { events } = await read(trace);
    const tree = treeOf(t, { a: trace });
    const zips = [zipOf(t, tree), zipOf(t, tree, ['-0']), zstdZipOf(t, trace)];
    const gzips = [trace, tarOf(tree)].map((bytes) => compressed('gzip', bytes));
    for (const packed of [...zips, ...gzips]) {
      assert.deepEqual((await read(packed, { strict: true })).events, events);
      packed[zips.includes(packed) ? packed.lastIndexOf('PK\x01\x02') + 16 : packed.length - 8] ^= 1;
      const damaged = await read(packed);
      assert.deepEqual(damaged.events, events);
      assert.match(damaged.warnings.join(), /checksum is wrong/);
      await assert.rejects(read(packed, { strict: true }), { code: 'strict' });
    }
  }
});

test('a changed name in a stored zip entry is noticed, also in a tar inside it', async (t) => {
  const tree = treeOf(t, { a: oneSlice('spoilt') });
  for (const contents of [tree, treeOf(t, { 'job.tar': tarOf(tree) })]) {
    const zip = zipOf(t, contents, ['-0']);
    zip.write('S', zip.indexOf('spoilt'));
    const result = await read({ path: 'run.zip', data: zip });
    assert.deepEqual(namesOf(result), ['Spoilt']);
    assert.match(result.warnings.join(), /^run\.zip\/(a|job\.tar): .*checksum is wrong/);
  }
});

test('what cannot be unpacked is named', async (t) => {
  const tree = treeOf(t, { a: sample(100) });
  await assert.rejects(read(zipOf(t, tree, ['-P', 'secret'])), { message: /^a is encrypted/ });
  await assert.rejects(read(zipOf(t, tree, ['-Z', 'bzip2'])), {
    message: /^a is compressed by zip method 12/,
  });
  await assert.rejects(read(tarOf(temporaryFolder(t))), {
    code: 'empty',
    message: 'the archive holds no file',
  });
  await assert.rejects(read(joined([Buffer.from('PK\x05\x06'), Buffer.alloc(18)])), { code: 'empty' });
  truncateSync(join(tree, 'a'), 10 << 20);
  for (const format of ['gnu', 'pax'])
    await assert.rejects(read(tarOf(tree, ['-S', `--format=${format}`, 'a'])), {
      message: /^a is stored sparse/,
    });
});

test('a cut archive with no event is an error', async (t) => {
  const tree = treeOf(t, { a: oneSlice('a').subarray(0, 32), b: oneSlice('b') });
  await assert.rejects(read(tarOf(tree, ['a', 'b']).subarray(0, 1100)), {
    code: 'damaged',
    message: /cut short/,
  });
});

test('a cut archive of a CTF trace is called cut short, wherever its metadata was', async (t) => {
  const files = recordedTrace('whippet-generational-mmc');
  const streams = Object.keys(files).filter((name) => !name.endsWith('metadata'));
  const tar = tarOf(treeOf(t, files), [
    ...streams,
    Object.keys(files).find((name) => !streams.includes(name)),
  ]);
  const metadataAt = tar.indexOf('metadata\0');
  for (const size of [514, 2000, metadataAt, metadataAt + 700]) {
    const part = tar.subarray(0, size);
    for (const input of [part, compressed('gzip', part).subarray(0, -8)]) {
      const { status, stderr } = tracedrop(['info', '-'], { input });
      assert.equal(status, 1);
      assert.match(stderr, /^error: standard input: .*cut short/m);
    }
  }
});

test('names in an old code page stay apart', async (t) => {
  const tree = temporaryFolder(t);
  // The last is Shift JIS, and has the byte of a backslash before its dot.
  const names = ['\xa4\xae.x', '\xa0\xa4.x', '\xa1'.repeat(120), '\xa2'.repeat(120), '\x95\\.x'];
  for (const [index, name] of names.entries())
    writeFileSync(Buffer.from(join(tree, name), 'latin1'), oneSlice(`${index}`));
  const zip = zipOf(t, tree);
  const withoutDirectory = zip.subarray(0, zip.indexOf('PK\x01\x02'));
  for (const archive of [zip, withoutDirectory, tarOf(tree), tarOf(tree, ['--format=pax', '.'])])
    assert.deepEqual(namesOf(await read(archive)).sort(), ['0', '1', '2', '3', '4']);
});

test('a comment and zeros behind a zip are no damage', async (t) => {
  const tree = namedTree(t, ['a', 'b']);
  const commented = joined([zipOf(t, tree).subarray(0, -2), Buffer.from('\x04\0note')]);
  for (const zip of [zipOf(t, tree), zipOf(t, tree, ['-fz']), commented]) {
    for (const zeros of [0, 1, 10_000, 700_000]) {
      const result = await read(joined([zip, Buffer.alloc(zeros)]));
      assert.deepEqual([namesOf(result), result.warnings], [['a', 'b'], []]);
    }
  }
});

test('zip entries that overlap are read once', async (t) => {
  const zip = zipOf(t, namedTree(t, ['a', 'b']), ['-X']);
  zip.writeUInt32LE(0, zip.lastIndexOf('PK\x01\x02') + 42);
  const { events, warnings } = await read(zip);
  assert.equal(events.length, 1);
  assert.match(warnings.join(), /header of . is damaged/);
});

test('thousands of entries are read', async (t) => {
  const names = Array.from({ length: 3000 }, (_, i) => `${i}`.padStart(40, '0'));
  const tree = namedTree(t, names);
  for (const archive of [zipOf(t, tree), compressed('zstd', tarOf(tree))])
    assert.deepEqual(namesOf(await read(new Blob([archive]))), names);
});

test('a large file of a compressed tar that is cut gives what the plain tar does', async (t) => {
  const tar = tarOf(treeOf(t, { a: sample(130_000) }));
  for (const size of [500_000, 512 + 2 ** 20, 1_500_000]) {
    const part = tar.subarray(0, size);
    const [plain, packed] = [await read(part), await read(compressed('zstd', part))];
    assert.ok(plain.events.length > 0);
    assert.deepEqual([packed.events, packed.warnings], [plain.events, plain.warnings]);
  }
});

test('large files of a compressed tar are read in place or through scratch space', async (t) => {
  const large = sample(130_000);
  const tree = treeOf(t, Object.fromEntries([...'abcdefgh'].map((name) => [name, large])));
  const path = join(temporaryFolder(t), 'large.tar.zst');
  writeFileSync(path, compressed('zstd', tarOf(tree), ['-1']));
  const scratch = temporaryFolder(t);
  const { stdout, stderr } = tracedrop(['info', '--json', path], { env: { TMPDIR: scratch } });
  assert.deepEqual([JSON.parse(stdout).phases.X, stderr, readdirSync(scratch)], [8 * 130_000, '', []]);

  const noScratch = { env: { TMPDIR: join(scratch, 'missing') } };
  assert.match(
    tracedrop(['info', path], noScratch).stderr,
    /^error: scratch space for the archive in .*missing/,
  );
  writeFileSync(path, compressed('zstd', tarOf(tree, [...'abcd']), ['-1']));
  assert.equal(tracedrop(['info', path], noScratch).status, 0);
});

test('a compressed trace is not read twice to find that it is no archive', async () => {
  for (const wrapper of ['gzip', 'zstd']) {
    const bytes = compressed(wrapper, sample(200_000), ['-1']);
    let requested = 0;
    class Counted extends Blob {
      slice(start, end) {
        requested += end - start;
        return super.slice(start, end);
      }
    }
    assert.equal((await read(new Counted([bytes]))).events.length, 200_000);
    assert.ok(bytes.length > 1e6 && requested - bytes.length < 150_000, `${requested} of ${bytes.length}`);
  }
});

test('where damage in a zip stops a CTF stream, the checksum says whose fault it is', async (t) => {
  const files = recordedTrace('whippet-generational-mmc');
  const zip = zipOf(t, treeOf(t, files), ['-0']);
  const stream = Object.values(files).findLast((bytes) => bytes.readUInt32LE(0) === 0xc1fc1fc1);
  zip[zip.indexOf(stream)] ^= 1;
  assert.match((await read(zip)).warnings.join(), /checksum is wrong/);
});
