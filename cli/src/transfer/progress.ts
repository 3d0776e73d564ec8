import { stat } from 'node:fs/promises';
import { SingleBar } from 'cli-progress';

/** What an import prints about one file: lines, and below them on a terminal, a bar. */
export class Progress {
  #bar?: SingleBar;
  #read = 0;

  constructor(
    private readonly kind: string,
    private readonly path: string,
  ) {}

  async start(): Promise<void> {
    const size = (await stat(this.path).catch(() => null))?.size;
    const format = size ? `${this.kind} [{bar}] {percentage}% read` : `${this.kind}: {value} bytes read`;
    this.#bar = new SingleBar({ format, clearOnComplete: true, linewrap: true });
    this.#bar.start(size ?? 0, 0);
  }

  advance(bytes: number): void {
    this.#bar?.update((this.#read += bytes));
  }

  /** A line printed while the bar shows would be erased with it. */
  say(line: string): void {
    this.#bar?.stop();
    console.error(`${this.path}: ${line}`);
    this.#bar?.start(this.#bar.getTotal(), this.#read);
  }

  stop(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}
