import { Busy, consume, FairQueue, Refusal, Shares } from '@fanline/platform';
import type { Caller, Config, Share } from '@fanline/platform';
import { RateLimiterMemory } from 'rate-limiter-flexible';

// Turns of the event loop are kept short. Node accepts one connection in each turn, so under long turns new requests
// would queue in the kernel, where they can be neither counted nor refused.
export const QUERIES_PER_TURN = 8;
/** Beside others, a heavy caller gets this much work for each request that it may send, and at least a tenth of a core. */
const [MS_PER_REQUEST, MOST_SLOWDOWN] = [2, 10];

/** Counts what each client holds at once. */
class Quota {
  readonly #held = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly what: string,
  ) {}

  /** Refuses the client unless it has room for `count` more places. */
  check(client: string | null, count: number): void {
    if (client !== null && (this.#held.get(client) ?? 0) + count > this.most)
      throw new Refusal('LIMIT_EXCEEDED', `At most ${this.most} ${this.what} may be open at once`);
  }

  /** Takes places for the client, and returns the function that frees them. */
  take(client: string | null, count = 1): () => void {
    this.check(client, count);
    return this.takeAnyway(client, count);
  }

  /** As `take`, even past the limit. */
  takeAnyway(client: string | null, count: number): () => void {
    if (client === null) return () => {};
    this.#held.set(client, (this.#held.get(client) ?? 0) + count);
    return () => {
      const left = (this.#held.get(client) ?? count) - count;
      if (left === 0) this.#held.delete(client);
      else this.#held.set(client, left);
    };
  }
}

/** Whom requests and quotas are counted for: the account, else the address if it is known. The app's backend is exempt from both. */
export function clientOf({ isService, subject }: Caller, address: string | undefined): string | null {
  if (isService) return null;
  if (subject !== null) return `s:${subject}`;
  return address ? `a:${address}` : null;
}

/** The limits on each client. Every process counts for itself, so that a request costs no store call before it is admitted. */
export class Admission {
  readonly sockets: Quota;
  readonly subscriptions: Quota;
  /** An answer stays in memory until its client has read it. */
  readonly unreadMb: Quota;
  readonly #requests?: RateLimiterMemory;
  readonly #shares: Shares;
  readonly #turns = new FairQueue<Share>({ name: 'queries', all: QUERIES_PER_TURN, each: QUERIES_PER_TURN });
  #inFlight = 0;

  constructor(
    private readonly config: Config,
    { isPublic }: { isPublic: boolean },
  ) {
    const allowedMs = config.RATE_LIMITS ? config.REQUESTS_PER_MINUTE * MS_PER_REQUEST : Infinity;
    this.#shares = new Shares(Math.min(60_000 / allowedMs, MOST_SLOWDOWN));
    this.sockets = new Quota(config.MAX_SOCKETS_PER_ACCOUNT, 'sockets');
    this.unreadMb = new Quota(isPublic ? 5 * config.MAX_ANSWER_MB : Infinity, 'MB of unread answers');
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

  /** The backend has a share for each account that it acts for, apart from the account's own. A subgraph splits it as its gateway does. */
  shareOf({ subject }: Caller, client: string | null, gatewayShare = ''): Share {
    return this.#shares.of(client ?? (subject === null ? null : `b:${gatewayShare}:${subject}`));
  }

  /** For an operation that is counted by itself. */
  newShare(): Share {
    return this.#shares.of(null);
  }

  get isIdle(): boolean {
    return this.#inFlight === 0;
  }

  /** Gives the function to call when the operation has ended. A caller may hold only as many places as it leaves free. */
  enter(share: Share): () => void {
    if (this.#inFlight + share.inFlight >= this.config.MAX_IN_FLIGHT)
      throw new Busy('MAX_IN_FLIGHT is reached');
    share.arrive();
    this.#inFlight++;
    share.inFlight++;
    return () => {
      this.#inFlight--;
      share.inFlight--;
    };
  }

  /** Refuses a query that would only queue, so that the others keep their speed. A client loses nothing by sending one again. */
  async awaitTurn(share: Share): Promise<void> {
    // Each place is freed in a callback of its own, so the time of one query's start is not charged to the next one's caller.
    setImmediate(await this.#turns.take(share));
  }
}
