// The rows that every input format has.
import { withTemporaryTrace } from './inputs.mjs';
import { CLI, decodeSeconds, peakMegabytes, processSeconds, y } from './measure.mjs';
import { reportAtMost } from './report.mjs';

const Y_PER_MILLION_EVENTS = 1.5;
export const MAX_MEGABYTES = 150;

/** @typedef {{ name: string, y: number }} Peer another reader, with its CPU time in Y */

/** @param {number} ours in Y @param {Peer | undefined} peer @returns {string} */
export function beside(ours, peer) {
  return peer
    ? `${(peer.y / ours).toFixed(1)} times as fast as ${peer.name} (${peer.y.toPrecision(3)} Y)`
    : '';
}

/** The limit in Y for any writer. @param {number} decodeTarget in Y @param {number} events @returns {number} */
export function convertTarget(decodeTarget, events) {
  return decodeTarget + 1 + (Y_PER_MILLION_EVENTS * events) / 1e6;
}

/**
 * Decoding, iterating, converting, and the memory of converting.
 * @param {string} name @param {string} path @param {number} decodeTarget in Y @param {Peer | undefined} peer
 * @returns {{ events: number, convertY: number }}
 */
export function reportFormat(name, path, decodeTarget, peer) {
  const { events, eventsWithArgs, batchSeconds, objectSeconds } = decodeSeconds(path);
  const decodeY = batchSeconds / y();
  const rate = `${batchSeconds.toFixed(3)} s, ${(events / batchSeconds / 1e6).toFixed(1)} M events a second`;
  reportAtMost(`${name}: decode`, decodeY, decodeTarget, 'Y', `${rate}; ${beside(decodeY, peer)}`);

  // The target is for events without args, so the others only make it harder.
  const perMillion = (objectSeconds - batchSeconds) / y() / (events / 1e6);
  const note = `${Math.round((100 * eventsWithArgs) / events)}% have args`;
  reportAtMost(`${name}: objects, for each million events`, perMillion, Y_PER_MILLION_EVENTS, 'Y', note);

  const convertY = processSeconds([process.execPath, CLI, 'convert', path]) / y();
  reportAtMost(`${name}: convert to JSON`, convertY, convertTarget(decodeTarget, events), 'Y');
  reportAtMost(`${name}: convert, peak memory`, peakMegabytes(['convert', path]), MAX_MEGABYTES, 'MB');
  return { events, convertY };
}

/**
 * @param {string} what @param {import('./inputs.mjs').Generated} trace ten times the size of the bench input
 * @param {number} [forcedMegabytes] what the format itself makes a reader hold
 */
export async function reportMemoryAtScale(what, trace, forcedMegabytes = 0) {
  const peak = await withTemporaryTrace(trace, (path) => peakMegabytes(['convert', path]));
  reportAtMost(`${what}, peak memory`, peak, MAX_MEGABYTES + forcedMegabytes, 'MB');
}
