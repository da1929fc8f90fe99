// Lets a tab add a member to the view, which links, the history and saved HTML then hold.
import type { Viewer } from '../viewer.js';

export const CHOICE_KEYS = new Set<string>();

/** The function or the frames that tabs are about. It gives way to the next slice that is selected. */
export const SUBJECT_KEY = 'of';

interface Choice<Value> {
  /** Its key in links, which docs/viewer.md has to list. */
  key: string;
  initial: Value;
  /** Any text can come; `undefined` stands for `initial`. */
  parse(text: string): Value | undefined;
  format?(value: Value): string;
}

/**
 * Call it at the top level of a module. The result gives a viewer's value, and a function that changes it. A
 * change that deserves a step of the history goes inside `viewer.history.jump`.
 */
export function viewChoice<Value>({ key, initial, parse, format = String }: Choice<Value>) {
  CHOICE_KEYS.add(key);
  return (viewer: Viewer): [Value, (value: Value) => void] => {
    const text = viewer.state.choices.get(key);
    const choose = (value: Value): void => {
      const choices = new Map(viewer.state.choices).set(key, format(value));
      if (format(value) === format(initial)) choices.delete(key);
      viewer.update({ choices });
    };
    return [(text === undefined ? undefined : parse(text)) ?? initial, choose];
  };
}

/** A choice that is off unless a link has `key=1`. */
export function viewSwitch(key: string) {
  return viewChoice({
    key,
    initial: false,
    parse: (text) => text === '1',
    format: (isOn) => (isOn ? '1' : ''),
  });
}

/** A choice whose text is JSON. A link can have anything there, so `check` gives what of it can be used. */
export function viewJson<Value>(key: string, check: (parsed: Record<string, unknown>) => Value | undefined) {
  const parse = (text: string): Value | undefined => {
    try {
      return check(JSON.parse(text));
    } catch {
      return undefined;
    }
  };
  return viewChoice<Value | undefined>({
    key,
    initial: undefined,
    parse,
    format: (value) => JSON.stringify(value) ?? '',
  });
}
