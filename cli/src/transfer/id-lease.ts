// An import makes its ids under a worker number of its own, from the same 1,024 that the servers share.
import { leaseWorkerNumber, type BulkConnection } from '@fanline/platform';

const IDS_PER_MS = 2048;
// Enough for a billion accounts.
const LEASE_MS = 600_000;

export interface IdLease {
  worker: number;
  fromMs: number;
  used: number;
}

/**
 * Takes the lease before the work's transaction, which would otherwise keep its row locked. Afterwards it gives back
 * the unused part, or a loop of small imports would leave the servers no number.
 */
export async function withIdLease<Result>(
  client: BulkConnection,
  work: (lease: IdLease) => Promise<Result>,
): Promise<Result> {
  const fromMs = Date.now();
  const untilMs = fromMs + LEASE_MS;
  const worker = await leaseWorkerNumber(
    async ({ text }) => (await client.query<{ worker: number }>(text, [fromMs, untilMs])).rows,
  );
  const lease = { worker, fromMs, used: 0 };
  try {
    return await work(lease);
  } finally {
    // The rollback ends a dry run or a refused import. If the connection is lost, the lease runs out by itself.
    await client
      .query('ROLLBACK')
      .then(() =>
        client.query('UPDATE id_leases SET until_ms = $1 WHERE worker = $2 AND until_ms = $3', [
          fromMs + Math.ceil(lease.used / IDS_PER_MS),
          worker,
          untilMs,
        ]),
      )
      .catch(() => {});
  }
}
