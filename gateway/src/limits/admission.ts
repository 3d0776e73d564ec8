import { consume, Refusal, type Caller, type Config } from '@fanline/platform';
import { RateLimiterMemory } from 'rate-limiter-flexible';

/** Counts what each client holds at once. */
class Quota {
  readonly #held = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly what: string,
  ) {}

  /** Takes one place for the client, and returns the function that frees it. */
  take(client: string | null): () => void {
    if (client === null) return () => {};
    const held = this.#held.get(client) ?? 0;
    if (held >= this.most)
      throw new Refusal('LIMIT_EXCEEDED', `At most ${this.most} ${this.what} may be open at once`);
    this.#held.set(client, held + 1);
    return () => {
      const left = (this.#held.get(client) ?? 1) - 1;
      if (left === 0) this.#held.delete(client);
      else this.#held.set(client, left);
    };
  }
}

/** Whom a limit is counted for: the account, else the address. The app's own backend has no limits of this kind. */
export const clientOf = (caller: Caller, address: string): string | null =>
  caller.isService ? null : caller.subject === null ? `a:${address}` : `s:${caller.subject}`;

/** The limits on each client. Every process counts for itself, so that a request costs no store call before it is admitted. */
export class Admission {
  readonly sockets: Quota;
  readonly subscriptions: Quota;
  readonly #requests?: RateLimiterMemory;

  constructor(config: Config, { isPublic }: { isPublic: boolean }) {
    this.sockets = new Quota(config.MAX_SOCKETS_PER_ACCOUNT, 'sockets');
    // A subgraph's clients are gateways, which have counted already.
    this.subscriptions = new Quota(
      isPublic ? config.MAX_SUBSCRIPTIONS_PER_ACCOUNT : Infinity,
      'subscriptions',
    );
    if (isPublic && config.RATE_LIMITS)
      this.#requests = new RateLimiterMemory({ points: config.REQUESTS_PER_MINUTE, duration: 60 });
  }

  async countRequest(client: string | null): Promise<void> {
    if (this.#requests && client !== null) await consume(this.#requests, client, 'requests');
  }
}
