// Prints the benchmark's table, a row at a time.
import { cpus } from 'node:os';
import { y } from './measure.mjs';

let held = 0;
let missed = 0;

/** @param {string[]} cells */
function printCells([what = '', measured = '', target = '', ratio = '', note = '']) {
  console.log(
    `${what.padEnd(52)} ${measured.padStart(12)} ${target.padStart(14)} ${ratio.padStart(12)}  ${note}`.trimEnd(),
  );
}

export function printHeading() {
  console.log(`${cpus()[0]?.model}, ${cpus().length} cores, Node.js ${process.version}`);
  console.log(`Y is md5sum over 100 MB: ${y().toFixed(3)} s. Times are CPU time, best of three.`);
  console.log('The ratio is the share of the target that is used, so 1 or less holds.\n');
  printCells(['', 'measured', 'target', 'ratio']);
}

/** @param {number} value @param {string} unit @returns {string} */
function quantity(value, unit) {
  return `${value >= 100 ? Math.round(value) : value.toPrecision(3)} ${unit}`;
}

/** @param {string} what @param {string} measured @param {string} target @param {number} ratio @param {string} note */
function printRow(what, measured, target, ratio, note) {
  if (ratio <= 1) held++;
  else missed++;
  printCells([what, measured, target, `${ratio.toFixed(2)} ${ratio <= 1 ? 'holds' : 'SHORT'}`, note]);
}

/** @param {string} what @param {number} measured @param {number} limit @param {string} unit @param {string} [note] */
export function reportAtMost(what, measured, limit, unit, note = '') {
  printRow(what, quantity(measured, unit), `<= ${quantity(limit, unit)}`, measured / limit, note);
}

/** @param {string} what @param {number} measured @param {number} least @param {string} unit @param {string} [note] */
export function reportAtLeast(what, measured, least, unit, note = '') {
  printRow(what, quantity(measured, unit), `>= ${quantity(least, unit)}`, least / measured, note);
}

/** A figure that has no target. @param {string} what @param {number} measured @param {string} unit @param {string} [note] */
export function reportFigure(what, measured, unit, note = '') {
  printCells([what, quantity(measured, unit), '', '', note]);
}

export function printSummary() {
  console.log(`\n${held} rows hold, ${missed} fall short.`);
}
