// Small values as people read them.
import type { ReactNode } from 'react';

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

/** In the browser's zone; its tooltip has UTC, as the server's log does. */
export function Time({ at }: { at: string | Date }): ReactNode {
  const time = new Date(at);
  return (
    <time dateTime={time.toISOString()} title={time.toISOString()}>
      {TIME.format(time)}
    </time>
  );
}

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${(seconds / size).toFixed(seconds > 0 && seconds < 10 ? 1 : 0)} ${unit}`;
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** Writes out each invisible character, since one could make an identifier read as another. */
export const spelledOut = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );

export type Tone = 'good' | 'warning' | 'bad';

export const Badge = ({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode => (
  <span className="badge" data-tone={tone}>
    {children}
  </span>
);

/** A failure, if there is one. */
export const Alert = ({ children }: { children?: ReactNode }): ReactNode =>
  children && (
    <p role="alert" className="notice" data-tone="bad">
      {children}
    </p>
  );

/** Labelled values. One that is null or false is left out. */
export const Facts = ({ of }: { of: Record<string, ReactNode> }): ReactNode => (
  <dl className="facts">
    {Object.entries(of)
      .filter(([, value]) => value != null && value !== false)
      .map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);
