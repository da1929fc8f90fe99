// pprof profiles, with their strings last, as Go writes them.
import { field, packed } from './protobuf.mjs';
import { functionName, steps } from './workload.mjs';

/** @typedef {number | bigint} Integer */

/** Each method gives one field of a profile. */
export class PprofFields {
  #strings = new Map([['', 0]]);

  /** @param {string} text @returns {number} */
  index(text) {
    if (!this.#strings.has(text)) this.#strings.set(text, this.#strings.size);
    return /** @type {number} */ (this.#strings.get(text));
  }

  /** @param {string} name @param {string} unit */
  type(name, unit) {
    return field(1, [field(1, this.index(name)), field(2, this.index(unit))]);
  }

  /** @param {Integer[]} locations leaf first @param {Integer[]} values @param {Record<string, string | number>} labels */
  sample(locations, values, labels = {}) {
    /** @param {[string, string | number]} label */
    const label = ([key, value]) =>
      field(3, [
        field(1, this.index(key)),
        typeof value === 'string' ? field(2, this.index(value)) : field(3, value),
      ]);
    return field(2, [packed(1, locations), packed(2, values), ...Object.entries(labels).map(label)]);
  }

  /** @param {Integer} id @param {string} file */
  mapping(id, file) {
    return field(3, [field(1, id), field(5, this.index(file))]);
  }

  /** @param {Integer} id @param {[functionId: Integer, line: number][]} lines innermost first */
  location(id, lines, { address = 0, mapping = 0 } = {}) {
    const inner = lines.map(([functionId, line]) => field(4, [field(1, functionId), field(2, line)]));
    return field(4, [field(1, id), field(2, mapping), field(3, address), ...inner]);
  }

  /** @param {Integer} id @param {string} name */
  function(id, name, { systemName = '', file = '', line = 0 } = {}) {
    const texts = [name, systemName, file].map((text, i) => field(2 + i, this.index(text)));
    return field(5, [field(1, id), ...texts, field(5, line)]);
  }

  /** The table of all that the other methods were given. */
  strings() {
    return Buffer.concat([...this.#strings.keys()].map((text) => field(6, text)));
  }
}

/** A sample for each of a workload's calls. @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* pprof(workload) {
  const { functions = 72 } = workload;
  const out = new PprofFields();
  let fields = [out.type('samples', 'count'), out.type('cpu', 'nanoseconds')];
  /** @type {number[]} */
  const path = [];
  for (const { isBegin, depth, callee } of steps({ ...workload, threads: 1 })) {
    if (!isBegin) continue;
    path.splice(depth, Infinity, callee + 1);
    if (fields.push(out.sample(path.toReversed(), [1, 10_000_000])) < 10_000) continue;
    yield Buffer.concat(fields);
    fields = [];
  }
  for (let id = 1; id <= functions; id++) {
    fields.push(out.location(id, [[id, 12 + id]]));
    fields.push(out.function(id, functionName(id - 1), { file: `module_${id % 9}.go`, line: 10 + id }));
  }
  yield Buffer.concat([...fields, out.strings()]);
}
