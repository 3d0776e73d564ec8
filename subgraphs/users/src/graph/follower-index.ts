import { Prisma, write, type Handler, type Platform, type Statement } from '@fanline/platform';
import { loadAccount } from '../accounts/account.ts';
import { edgeChanged, followIndexed, type EdgeChange } from '../events.ts';
import { addToFollowerCounts } from './counts.ts';
import { FOLLOWING, NONE, REQUESTED } from './edge.ts';
import { acceptIfOpened } from './requests.ts';
import { changeEdge, ENDED } from './transition.ts';

interface Changed {
  userId: bigint;
  data: EdgeChange;
}

interface Taken {
  userId: bigint;
  followerId: bigint;
  state: number;
  stateBefore: number;
}

/** The newest change of each edge, in one order for all workers, so that their row locks cannot deadlock. */
function newestOfEach(changes: Changed[]): Changed[] {
  const byVersion = changes.toSorted((a, b) => a.data.version - b.data.version);
  const newest = new Map(byVersion.map((change) => [`${change.data.other}:${change.userId}`, change]));
  return [...newest].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, change]) => change);
}

/** Takes each change that is newer than the index's row, and moves the counts with it. */
export function applyToIndex(platform: Platform, changes: Changed[]): Promise<void> {
  const values = newestOfEach(changes).map(
    ({ userId, data: { other, state, sinceMs, version } }) =>
      Prisma.sql`(${BigInt(other)}, ${userId}, ${state}, ${sinceMs === null ? null : new Date(sinceMs)}, ${version})`,
  );
  return write(platform, async (tx, emit) => {
    const taken = await tx.$queryRaw<Taken[]>`
      INSERT INTO followers (user_id, follower_id, state, since, version) VALUES ${Prisma.join(values)}
      ON CONFLICT (user_id, follower_id) DO UPDATE SET state_before = followers.state,
        state = excluded.state, since = excluded.since, version = excluded.version
      WHERE excluded.version > followers.version
      RETURNING user_id AS "userId", follower_id AS "followerId", state, state_before AS "stateBefore"`;
    const moves = new Map<bigint, number>();
    for (const { userId, followerId, state, stateBefore } of taken) {
      moves.set(
        userId,
        (moves.get(userId) ?? 0) + Number(state === FOLLOWING) - Number(stateBefore === FOLLOWING),
      );
      // Also when the row already said "following": an unfollow between the two may not have arrived yet.
      if (state === FOLLOWING) emit(followIndexed, userId, { follower: String(followerId) });
    }
    await addToFollowerCounts(tx, moves);
  });
}

export const indexFollowers: Handler<EdgeChange> = {
  kind: edgeChanged,
  async handle(platform, events) {
    await applyToIndex(platform, events);
    // The targets are read after the index has committed. So either this sees a deletion or an opening, or the
    // sweep that it starts sees these rows, and no lock on a popular account's row is needed.
    const live = events.filter(({ data }) => data.state !== NONE);
    const targets = await Promise.all(
      live.map(({ data }) => loadAccount.fresh(platform, BigInt(data.other))),
    );
    for (const [index, { userId, data }] of live.entries()) {
      const target = targets[index];
      if (target?.deleted) await changeEdge(platform, userId, target.id, () => ENDED);
      else if (target?.openings && data.state === REQUESTED) {
        await changeEdge(platform, userId, target.id, acceptIfOpened(target));
      }
    }
  },
};

const readFollowerIds: Statement<{ ids: string | null }> = {
  name: 'read-follower-ids',
  // One string costs a tenth of a row for each follower.
  text: `SELECT string_agg(follower_id::text, ',') AS ids
    FROM (SELECT follower_id FROM followers WHERE user_id = $1 AND state = ${FOLLOWING} LIMIT $2) AS some_followers`,
};

/** For delivery alone: the index may lag, so it never grants access. */
export async function someFollowerIds({ db }: Platform, userId: bigint, limit: number): Promise<string[]> {
  const [row] = await db.query(readFollowerIds, userId, limit);
  return row?.ids?.split(',') ?? [];
}
