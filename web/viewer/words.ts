// The wording that the viewer's parts share.
export { counted } from '../lib/presentation/units.js';

export function withFullStop(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** The library's messages are clauses, made to follow "error:". A file's name at their start keeps its case. */
export function sentenceOf({ message, file }: Error & { file?: string | undefined }): string {
  return withFullStop(file ? message : message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()));
}
