import { BehaviorSubject, firstValueFrom, race, Subject, timer, type Observable } from 'rxjs';
import { backOffMs } from './back-off.ts';

/**
 * Whether the server answers. A failed request or a closed socket only raises the doubt, and a probe settles it:
 * one field can be unavailable, and a socket also closes when its token expires.
 */
export class Reachability {
  readonly isOnline: BehaviorSubject<boolean> = new BehaviorSubject(true);
  readonly #hurry = new Subject<void>();
  #isProbing = false;
  #isClosed = false;

  constructor(private readonly probe: () => Promise<boolean>) {}

  /** Probes now, and then with back-off until the server answers. */
  doubt(): void {
    if (!this.#isProbing && !this.#isClosed) void this.#probeUntilAnswered();
  }

  /** Cuts the current wait short. */
  hurry(): void {
    this.#hurry.next();
  }

  close(): void {
    this.#isClosed = true;
    this.hurry();
  }

  /** Waits for the back-off, or until there is reason to think that the server is back. */
  async wait(waits: number): Promise<void> {
    const ends: Observable<unknown>[] = [timer(backOffMs(waits)), this.#hurry];
    if (!this.#isClosed) await firstValueFrom(race(ends));
  }

  async #probeUntilAnswered(): Promise<void> {
    this.#isProbing = true;
    for (let waits = 0; !this.#isClosed && !(await this.probe()); waits++) {
      if (this.isOnline.value) this.isOnline.next(false);
      await this.wait(waits);
    }
    this.#isProbing = false;
    if (this.#isClosed || this.isOnline.value) return;
    this.isOnline.next(true);
    this.hurry();
  }
}
