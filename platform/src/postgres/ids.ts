import type { Queries, Statement } from './statement.ts';

// 42 bits of Unix milliseconds (until 2109), 10 of worker number, 11 of sequence. So a post's id is its time, even for
// imported history.
export const ID_TIME_SHIFT = 21n;
const SEQUENCE_BITS = 11n;
const LAST_SEQUENCE = 2 ** 11 - 1;
const LEASE_MS = 60_000;
const LEASE_ATTEMPTS = 20;

export const MAX_ID = 2n ** 63n - 1n;

export const timeOfId = (id: bigint): Date => new Date(Number(id >> ID_TIME_SHIFT));

/** Null unless the text is a decimal number in range with no leading zero, so that each id has one spelling. */
export function parseId(text: string | undefined): bigint | null {
  if (text === undefined || !/^(0|[1-9]\d{0,18})$/.test(text)) return null;
  const id = BigInt(text);
  return id <= MAX_ID ? id : null;
}

const takeLease: Statement<{ worker: number }> = {
  name: 'take-id-lease',
  text: `UPDATE id_leases SET until_ms = $2 WHERE until_ms < $1
    AND worker = (SELECT worker FROM id_leases WHERE until_ms < $1 ORDER BY random() LIMIT 1) RETURNING worker`,
};

/** Leases a free worker number. Two processes may pick the same one, and then one of them picks again. */
export async function leaseWorkerNumber(
  take: (statement: typeof takeLease) => Promise<{ worker: number }[]>,
): Promise<number> {
  for (let attempt = 0; attempt < LEASE_ATTEMPTS; attempt++) {
    const [row] = await take(takeLease);
    if (row) return row.worker;
  }
  throw new Error('No worker number is free: over 1,024 processes make ids, or this clock is far behind');
}

/**
 * Snowflake ids. A lease is a worker number and a span of timestamps, and the spans of one number never overlap.
 * So a process that stalls, or whose clock steps back, can make only ids that nobody else can.
 */
export class Ids {
  #lease = { worker: 0n, untilMs: 0 };
  #leasing?: Promise<void>;
  #ms = 0;
  #sequence = 0;

  constructor(
    private readonly db: Queries,
    private readonly now: () => number = () => Date.now(),
  ) {}

  async next(): Promise<bigint> {
    for (;;) {
      const ms = Math.max(this.now(), this.#sequence === LAST_SEQUENCE ? this.#ms + 1 : this.#ms);
      if (ms <= this.#lease.untilMs) {
        this.#sequence = ms === this.#ms ? this.#sequence + 1 : 0;
        this.#ms = ms;
        return (BigInt(ms) << ID_TIME_SHIFT) | (this.#lease.worker << SEQUENCE_BITS) | BigInt(this.#sequence);
      }
      await (this.#leasing ??= this.#take(ms).finally(() => (this.#leasing = undefined)));
    }
  }

  async #take(fromMs: number): Promise<void> {
    const untilMs = fromMs + LEASE_MS;
    const worker = await leaseWorkerNumber((statement) => this.db.query(statement, fromMs, untilMs));
    this.#lease = { worker: BigInt(worker), untilMs };
    this.#ms = fromMs;
    this.#sequence = -1;
  }
}

/** SQL for the id with the given zero-based number in a lease. */
export const leasedIdSql = (worker: number, fromMs: number, number: string): string =>
  `(((${fromMs} + (${number}) / ${LAST_SEQUENCE + 1}) << ${ID_TIME_SHIFT}) | ${BigInt(worker) << SEQUENCE_BITS} | ((${number}) % ${LAST_SEQUENCE + 1}))`;
