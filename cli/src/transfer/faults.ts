import { UsageError } from '@fanline/platform';
import type { Input } from './input.ts';
import { counted } from './plurals.ts';

const MOST_SHOWN = 20;

/** Counts and prints the bad rows of one file, and for --rejects keeps their reasons. */
export class Faults {
  count = 0;
  flaws = 0;
  /** The rows of a JSON document are its items, which may all be on one line. */
  unit = 'line';
  readonly reasons = new Map<number, string>();

  constructor(private readonly input: Input) {}

  inUnit(text: string): string {
    return text.replace(/^line(?= \d)/, this.unit);
  }

  onFault(line: number, fault: string): void {
    const { skipInvalid, rejects } = this.input.options;
    const text = `${this.unit} ${line}: ${this.inUnit(fault)}`;
    if (rejects) this.reasons.set(line, text);
    // What is skipped is named in full, here or in the file of rejected rows, so that nothing is lost unseen.
    if (++this.count <= MOST_SHOWN || (skipInvalid && !rejects)) this.input.say(text);
  }

  /** The row is imported without some optional cells. */
  onFlaw(line: number, flaw: string): void {
    if (++this.flaws <= MOST_SHOWN)
      this.input.say(`${this.unit} ${line}: ${flaw} (the row is imported without it)`);
  }

  stopUnlessSkipped(): void {
    const { kind, options } = this.input;
    if (this.count === 0 || options.rejects || (options.skipInvalid && !kind.isNeverSkipped)) return;
    const them = this.count === 1 ? 'it' : 'them';
    const advice = kind.isNeverSkipped
      ? `to set ${them} aside, since ${kind.name} are never just skipped`
      : 'or --skip-invalid';
    throw new UsageError(
      `${counted(this.count, 'bad rows')}; mend ${them}, or pass --rejects FILE ${advice}`,
    );
  }
}
