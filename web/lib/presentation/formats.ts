// The formats as their td_format describes them. The build reads that from the module.
import type { Format } from '../bindings/generated.js';

export interface FormatDescription {
  title: string;
  /** The usual ones, for people. */
  fileNames: string;
  /** It is a sampling profiler's, and not a tracer's. */
  isSampled: boolean;
  /** It does not record nesting, so slices show only once all is read. */
  hasLooseSlices: boolean;
}

declare const FORMAT_REGISTRY: Record<Format, FormatDescription>;

export const FORMATS: Record<Format, FormatDescription> = FORMAT_REGISTRY;
