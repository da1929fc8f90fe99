// Labelled values, and a trace's own data as a tree of them.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Args, JsonValue } from '../../lib/bindings/args.js';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import { counted } from '../words.js';

const MAX_SHOWN_CHARACTERS = 20_000;
const MAX_SHOWN_ROWS = 500;
/** Deeper or longer branches open with a click. */
const MAX_OPEN_DEPTH = 2;
const MAX_OPEN_ROWS = 12;
const MAX_INLINE_CHARACTERS = 60;
const MIN_ADDRESS = 4096;
const ADDRESS_KEY =
  /(^|_)(b?addr|address|ptr|pointer|ip|pc|sp|site|caller|func|function|callback|handle|mutex|buf|callchain|callstack)(es|s)?(_|$)/;

export type Fact = [label: ComponentChildren, value: ComponentChildren];

export function shortened(text: string): string {
  return text.length > MAX_SHOWN_CHARACTERS
    ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}… (${formatCount(text.length)} characters)`
    : text;
}

/** Rounded for reading, and beside that to the nanosecond. */
export function Duration({ ns }: { ns: number }): JSX.Element {
  return (
    <>
      <strong>{formatDuration(ns)}</strong> {ns >= 1000 && <span class="muted">{formatCount(ns)} ns</span>}
    </>
  );
}

/** Few formats say which integers are addresses, so this goes by the key, and by the range of a kernel's. */
function addressText(key: string, value: JsonValue): string | undefined {
  // Records give integers beyond 2^53 as strings.
  const isInteger = typeof value === 'string' ? /^\d{16,20}$/.test(value) : Number.isSafeInteger(value);
  if (!isInteger || Number(value) < MIN_ADDRESS) return undefined;
  const hex = BigInt(value as string | number).toString(16);
  const words = key.replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_').toLowerCase();
  const isAddress =
    (ADDRESS_KEY.test(words) && !/(len|length|size|count|id|ns)$/.test(words)) ||
    /^ffff[89a-f].{11}$/.test(hex);
  return isAddress ? `0x${hex}` : undefined;
}

interface BranchProps {
  value: Args | JsonValue[];
  /** By default, its number of members. */
  title?: string;
  /** Its key, which also goes for the items of a list. */
  name?: string;
  depth?: number;
}

export function Branch({ value, title, name = '', depth = MAX_OPEN_DEPTH }: BranchProps): JSX.Element {
  const entries = Object.entries(value);
  const [isOpen, setOpen] = useState(depth < MAX_OPEN_DEPTH && entries.length <= MAX_OPEN_ROWS);
  const isList = Array.isArray(value);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="muted">{title ?? counted(entries.length, isList ? 'item' : 'member')}</summary>
      {isOpen && (
        <Facts
          facts={entries.map(([key, member]) => [key, dataOf(isList ? name : key, member, depth + 1)])}
          isData
        />
      )}
    </details>
  );
}

function dataOf(key: string, value: JsonValue, depth: number): ComponentChildren {
  const address = addressText(key, value);
  if (address)
    return (
      <>
        {address} <span class="muted">{value}</span>
      </>
    );
  if (typeof value === 'string') return shortened(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const members = Object.values(value);
  const isFlat = members.every((member) => typeof member !== 'object' && !addressText(key, member));
  const line = (members.length === 0 || (Array.isArray(value) && isFlat)) && JSON.stringify(value);
  return line && line.length <= MAX_INLINE_CHARACTERS ? (
    line
  ) : (
    <Branch name={key} value={value} depth={depth} />
  );
}

export function argFacts(args: Args = {}): Fact[] {
  return Object.entries(args).map(([key, value]) => [key, dataOf(key, value, 0)]);
}

export function Facts({ facts, isData }: { facts: Fact[]; isData?: boolean }): JSX.Element | null {
  const shown = facts.filter(([, value]) => value !== undefined && value !== false);
  if (shown.length === 0) return null;
  return (
    <dl class={`facts ${isData ? 'data' : ''}`}>
      {shown
        .slice(0, MAX_SHOWN_ROWS)
        .flatMap(([label, value], index) => [
          <dt key={`t${index}`}>{label}</dt>,
          <dd key={`d${index}`}>{value}</dd>,
        ])}
      {shown.length > MAX_SHOWN_ROWS && <dt>and {formatCount(shown.length - MAX_SHOWN_ROWS)} more</dt>}
    </dl>
  );
}
