// The viewer's own code, for saved HTML. scripts/lib/bundle.mjs declares these two around it.

declare function tracedropViewer(): unknown;
/** An async function inside it with no string and no counter, unless a tool has rewritten it. */
declare const canary: () => unknown;

/** Throws where the code has come to depend on its host's, since the page would then be blank. */
export function ownScript(): string {
  if (/["'`]|\+\+/.test(String(canary)) || !String(canary).startsWith('async'))
    throw new Error(
      'This copy of the viewer cannot save itself, since a bundler has rewritten it. Bundle it for ES2017 or later without keepNames, or use “tracedrop convert”.',
    );
  return `(${tracedropViewer})()`;
}
