// What the analysis panels share: asking the worker, remembering choices, and saying what an answer rests on.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { formatDuration } from '../../lib/presentation/units.js';
import type { Selection } from '../../lib/store/query-model.js';
import type { Place } from '../../lib/store/store-model.js';
import { isAbort } from '../../lib/threads/rpc.js';
import type { ViewerState } from '../state.js';
import type { Viewer } from '../viewer.js';
import { sentenceOf } from '../words.js';

const MAX_NAME_CHARACTERS = 500;

export interface Answer<Value> {
  /** While a new one is on its way, the one before. */
  value?: Value | undefined;
  error?: string;
  isStale: boolean;
}

/** Asks again whenever `question` changes, though not while a range is being dragged out. */
export function useAnswer<Value>(
  viewer: Viewer,
  question: unknown,
  ask: () => Promise<Value>,
): Answer<Value> {
  const key = viewer.state.isSelecting ? undefined : JSON.stringify(question);
  const [answer, setAnswer] = useState<{ key?: string; value?: Value; error?: string }>({});
  useEffect(() => {
    let isCurrent = true;
    if (key !== undefined) {
      ask().then(
        (value) => isCurrent && setAnswer({ key, value }),
        (error: Error) => isCurrent && !isAbort(error) && setAnswer({ key, error: sentenceOf(error) }),
      );
    }
    return () => {
      isCurrent = false;
    };
  }, [key]);
  return { ...answer, isStale: key === undefined || key !== answer.key };
}

/** State that is `initial` again whenever `scope` changes. */
export function useScoped<Value>(scope: unknown, initial: Value): [Value, (value: Value) => void] {
  const key = JSON.stringify(scope);
  const kept = useRef({ key, value: initial });
  const [, render] = useState({});
  if (kept.current.key !== key) kept.current = { key, value: initial };
  const set = (value: Value): void => {
    if (kept.current.key === key) kept.current.value = value;
    render({});
  };
  return [kept.current.value, set];
}

/** Makes a record of choices that outlast a change of tabs, and go with the trace. */
export function perTrace<Choices extends object>(initial: Choices) {
  const all = new WeakMap<object, Choices>();
  return (viewer: Viewer): [Choices, (change: Partial<Choices>) => void] => {
    const trace = viewer.state.trace!;
    if (!all.has(trace)) all.set(trace, { ...initial });
    const choices = all.get(trace)!;
    const change = (changed: Partial<Choices>): void => {
      Object.assign(choices, changed);
      viewer.update({});
    };
    return [choices, change];
  };
}

export function isSamePlace(a: Place, b: Place | undefined): boolean {
  return a.shelf === b?.shelf && a.depth === b.depth && a.index === b.index;
}

export function shownName(name: string): string {
  return name.length > MAX_NAME_CHARACTERS ? `${name.slice(0, MAX_NAME_CHARACTERS)}…` : name || '(no name)';
}

/** What an answer from the stored slices of a range lacks, if anything. */
export function thinningNote({ trace, focus }: ViewerState, { range }: Selection): string | undefined {
  const isInFocus = focus && range && range.start >= focus.start && range.end <= focus.end;
  const minDur = trace?.dropped && (isInFocus ? trace.minDurInFocus : trace.minDur);
  return minDur
    ? `The trace was thinned: most events under ${formatDuration(minDur)} are missing here.`
    : undefined;
}

/** The same for the totals of the whole trace, which were taken before any thinning. */
export function wholeTotalsNote({ trace }: ViewerState): string | undefined {
  return trace?.hasExactSelfTimes
    ? undefined
    : 'The trace was thinned: counts and maxima are exact, and self and total times are not.';
}

interface PanelProps {
  answer: Answer<unknown>;
  bar: ComponentChildren;
  note: string | false | undefined;
  children: ComponentChildren;
}

export function Panel({ answer, bar, note, children }: PanelProps): JSX.Element {
  return (
    <div class="answer" aria-busy={answer.isStale}>
      <div class="answer-bar">{bar}</div>
      {note && <p class="caveat">{note}</p>}
      {answer.error ? <p role="alert">{answer.error}</p> : children}
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="nothing muted">{children}</p>;
}
