import { storeFilter } from '../api/filter.js';
import { type Input, withWarnings } from '../input/input.js';
import { sideOptions } from '../input/side-inputs.js';
import { symbolFilesOf } from '../input/symbol-files.js';
import { CoreDecoder } from './core-decoder.js';
import type { DecoderOptions, Tuning } from './decoder-options.js';
import type { td_order } from './generated.js';
import type { Instance } from './instance.js';
import { type Progress, type PumpOptions, pump } from './pump.js';

/** A decoder at work on its inputs. */
export interface Session {
  readonly core: CoreDecoder;
  /** Yields whenever `core` has a batch. Leaving it early closes the inputs. */
  readonly batches: AsyncGenerator<void>;
}

/** The listeners for two passes, which show as one that only moves forward. */
function overTwoPasses(onProgress: PumpOptions['onProgress']) {
  let surveyed = 0;
  return {
    first({ loaded, total }: Progress): void {
      // A survey that ends early reports all of the input as read.
      if (total === undefined || loaded >= total) return;
      surveyed = loaded;
      onProgress?.({ loaded: Math.floor(loaded / 2), total });
    },
    second({ loaded, total }: Progress): void {
      const shown = total ? Math.floor(total * ((surveyed + loaded) / (surveyed + total))) : loaded;
      onProgress?.({ loaded: shown, total });
    },
  };
}

/** Everything that reads a whole trace starts here. */
export async function startSession(
  instance: Instance,
  files: readonly Input[],
  order: td_order,
  given: DecoderOptions & PumpOptions,
  tuning: Tuning = {},
): Promise<Session> {
  const side = sideOptions(files, given);
  const options = { ...given, ...side.options };
  const symbols = await symbolFilesOf(files, options);
  const inputs = withWarnings(files, [...side.notices, ...symbols.warnings]);
  const setup = { ...tuning, symbolFiles: symbols.files };
  const paths = inputs.map((input) => input.path);
  const filter = storeFilter(instance, options);
  const mayNeedPlacing = inputs.length > 1 && !tuning.ignoresPlacing;
  const mayNeedSurvey = mayNeedPlacing || (filter && instance.exports.td_filter_may_need_survey(filter));
  // With no survey, the decoder itself fails if the format turns out to need one.
  if (!mayNeedSurvey || inputs.some((input) => input.isOneShot)) {
    const core = new CoreDecoder(instance, paths, order, options, setup);
    return { core, batches: pump(core, inputs, options) };
  }

  const progress = overTwoPasses(options.onProgress);
  const silent = { ...options, strict: false, onWarning: undefined, onProgress: progress.first };
  const survey = new CoreDecoder(instance, paths, order, silent, { isSurvey: true });
  for await (const _ of pump(survey, inputs, silent, { isSurvey: true }));
  const core = new CoreDecoder(instance, paths, order, options, { ...setup, survey: survey.pointer });
  survey.free();
  return { core, batches: pump(core, inputs, { ...options, onProgress: progress.second }) };
}
