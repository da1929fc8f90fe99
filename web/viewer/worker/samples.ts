// The landing screen's samples: runs of an invented game, made up on the spot so that they cost no download.
import type { SampleName } from '../trace-files.js';

/** A name, its own time in microseconds, and what it calls how often. */
type Call = [name: string, micros: number, ...callees: [times: number, callee: Call][]];

const RAYCAST: Call = ['raycast', 14, [2, ['walk_bvh', 11]]];
const FIND_PATH: Call = ['find_path', 70, [4, ['expand_node', 24, [1, RAYCAST]]]];
const UPDATE: Call = [
  'update',
  90,
  [1, ['read_input', 160]],
  [1, ['run_ai', 90, [5, ['think', 60, [1, FIND_PATH]]]]],
  [1, ['run_scripts', 150, [7, ['lua_call', 120]]]],
];
const PHYSICS: Call = [
  'step_physics',
  120,
  [1, ['broad_phase', 700]],
  [9, ['narrow_phase', 130, [2, RAYCAST]]],
  [4, ['solve_contacts', 420]],
];
const RENDER: Call = [
  'render',
  150,
  [1, ['cull', 300, [6, ['test_frustum', 90]]]],
  [2, ['shadow_pass', 120, [5, ['draw_mesh', 110]]]],
  [1, ['main_pass', 200, [14, ['draw_mesh', 90, [1, ['bind_material', 60]]]]]],
  [1, ['post_process', 800]],
];
const AUDIO: Call = ['mix_audio', 200, [4, ['decode_voice', 210]], [1, ['reverb', 380]]];
const LOAD: Call = [
  'load_level',
  900,
  [6, ['load_texture', 500, [1, ['read_file', 2200]], [1, ['decompress', 3800]]]],
  [1, ['collect_garbage', 14000]],
];
const THREADS = ['main', 'physics', 'render', 'audio'];
const FRAME_MICROS = 16667;
const SAMPLE_MICROS = 250;

type Edge = (thread: number, micros: number, name?: string) => void;

class Game {
  #seed = 7;
  now = 1000;

  constructor(readonly edge: Edge) {}

  #vary(value: number): number {
    this.#seed = (this.#seed * 48271) % 2147483647;
    return value * (0.6 + (0.8 * this.#seed) / 2147483647);
  }

  run(thread: number, [name, micros, ...callees]: Call, start: number): number {
    this.edge(thread, start, name);
    let now = start + this.#vary(micros);
    for (const [times, callee] of callees) {
      for (let left = Math.round(this.#vary(times)); left > 0; left--)
        now = this.run(thread, callee, now) + this.#vary(4);
    }
    now += this.#vary(micros / 2);
    this.edge(thread, now);
    return now;
  }

  /** Plays one frame. Returns when the main thread handed over to the renderer. */
  frame(number: number): number {
    const start = this.now;
    const handOver = this.run(
      0,
      number % 97 === 61 ? ['update', 90, [1, LOAD], [1, UPDATE[3]![1]]] : UPDATE,
      start,
    );
    const end = Math.max(
      this.run(1, PHYSICS, start + 300),
      this.run(2, RENDER, handOver + 50),
      this.run(3, AUDIO, start + 80),
    );
    this.now = Math.max(start + FRAME_MICROS, end + 200);
    return handOver;
  }
}

/** Trace Event JSON with a little of everything. */
function gameTrace(): Uint8Array {
  const events: object[] = [{ ph: 'M', pid: 1, name: 'process_name', args: { name: 'Sample game' } }];
  const add = (ph: string, thread: number, ts: number, rest: object): number =>
    events.push({ ph, pid: 1, tid: thread + 1, ts, ...rest });
  for (const [thread, name] of THREADS.entries())
    add('M', thread, 0, { name: 'thread_name', args: { name } });
  const game = new Game((thread, ts, name) => add(name ? 'B' : 'E', thread, ts, { name }));
  for (let id = 0; id < 120; id++) {
    const start = game.now;
    add('i', 0, start, { name: 'Frame', cat: 'frame', s: 'p', tid: undefined });
    add('C', 0, start, { name: 'heap', args: { MB: 310 + (id % 62) * 1.5 + (id > 61 ? 40 : 0) } });
    const handOver = game.frame(id);
    add('s', 0, handOver - 5, { name: 'submit', id });
    add('f', 2, handOver + 45, { name: 'submit', id });
    if (id % 25 === 10) add('i', 0, start + 900, { name: 'checkpoint', args: { frame: id } });
    if (id % 9 === 0) {
      add('b', 0, start + 400, { name: 'sync_players', cat: 'network', id, args: { players: 8 } });
      add('e', 0, start + 400 + 20000 * (2 + (id % 11)), { name: 'sync_players', cat: 'network', id });
    }
  }
  return new TextEncoder().encode(JSON.stringify(events));
}

/** A V8 profile, as if the game ran on one thread and were sampled. */
function sampledProfile(): Uint8Array {
  const nodes: { id: number; callFrame: object; children: number[] }[] = [];
  const idOfCall = new Map<string, number>();
  const nodeOf = (parent: number, functionName: string): number => {
    const key = `${parent} ${functionName}`;
    if (!idOfCall.has(key)) {
      const place = functionName.startsWith('(')
        ? { url: '', lineNumber: -1 }
        : { url: 'game.js', lineNumber: 17 * functionName.length };
      idOfCall.set(
        key,
        nodes.push({ id: nodes.length + 1, callFrame: { functionName, ...place }, children: [] }),
      );
      nodes[parent - 1]?.children.push(nodes.length);
    }
    return idOfCall.get(key)!;
  };
  const root = nodeOf(0, '(root)');
  const stack = [nodeOf(root, '(idle)')];
  const samples: number[] = [];
  const game = new Game((_, micros, name) => {
    while (samples.length * SAMPLE_MICROS < micros) samples.push(stack.at(-1)!);
    if (name) stack.push(nodeOf(stack.length > 1 ? stack.at(-1)! : root, name));
    else stack.pop();
  });
  for (let frame = 0, now = 0; frame < 60; frame++) {
    const calls = [frame === 37 ? LOAD : UPDATE, PHYSICS, RENDER, AUDIO].map((call): [number, Call] => [
      1,
      call,
    ]);
    now = Math.max(game.run(0, ['frame', 40, ...calls], now), now + 2 * FRAME_MICROS);
  }
  const timeDeltas = samples.map(() => SAMPLE_MICROS);
  const endTime = (samples.length + 1) * SAMPLE_MICROS;
  return new TextEncoder().encode(JSON.stringify({ nodes, startTime: 0, endTime, samples, timeDeltas }));
}

/** Spall version 1, with some five million slices. */
function* largeTrace(): Generator<Uint8Array> {
  const bytes = new Uint8Array(1 << 20);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, 0x0badf00d, true);
  view.setUint32(8, 1, true);
  view.setFloat64(16, 1, true);
  let at = 32;
  const game = new Game((thread, micros, name) => {
    bytes[at++] = name ? 3 : 4;
    if (name) bytes[at++] = 0;
    view.setUint32(at, 1, true);
    view.setUint32(at + 4, thread + 1, true);
    view.setFloat64(at + 8, micros, true);
    at += 16;
    if (!name) return;
    view.setUint16(at, name.length, true);
    at += 2;
    for (let i = 0; i < name.length; i++) bytes[at++] = name.charCodeAt(i);
  });
  for (let frame = 1; frame <= 20000; frame++) {
    game.frame(frame);
    if (frame % 25 > 0) continue;
    yield bytes.subarray(0, at);
    at = 0;
  }
}

export async function* sampleChunks(sample: SampleName): AsyncGenerator<Uint8Array> {
  if (sample === 'large') yield* largeTrace();
  else yield sample === 'game' ? gameTrace() : sampledProfile();
}
