// Keeps `space_scores` equal to the number of reactions of each post that a space lists, so that the best of any number of
// posts are one range of an index.
import {
  backgroundContext,
  byKeys,
  defineRowLoader,
  deleteByKeys,
  isPending,
  loadCounts,
  toColumns,
  valuesOf,
} from '@fanline/platform';
import type { Audit, Difference, Platform, Statement, Subscriber, SweepStep } from '@fanline/platform';
import { accountDeleted } from '@fanline/users';
import { keyText, publicPostId, type PostKey } from '../hydration/key.ts';
import { readLivePost } from '../hydration/post.ts';
import { MARKS } from '../marks/association.ts';
import { scoreIn } from '../marks/engagement.ts';
import { reactionsCounted } from '../marks/events.ts';
import { nextPlaced, type Placed } from '../placements/sweeps.ts';
import { isListedIn } from '../policy/placement.ts';
import { idsIn, postDeleted, postModerated, postTakenOut } from '../posts/events.ts';

type Placement = PostKey & { spaceId: bigint };
type Scored = Placement & { score: number };

const KEY = { space_id: 'bigint', author_id: 'bigint', post_id: 'bigint' };
const PLACEMENT = 'space_id AS "spaceId", author_id AS "authorId", post_id AS id';
const partsOf = ({ spaceId, authorId, id }: Placement): bigint[] => [spaceId, authorId, id];

const loadStored = defineRowLoader(
  byKeys<Scored>('read-scores', `${PLACEMENT}, score`, 'space_scores', KEY),
  partsOf,
);
const deleteScores = deleteByKeys<object>('delete-scores', 'score', 'space_scores', KEY);

/** Those whose stored score is wrong, each with the right one. */
async function findDrift(platform: Platform, placements: Placement[]): Promise<Scored[]> {
  const context = backgroundContext(platform, 'scores');
  const [posts, counts, stored] = await Promise.all([
    Promise.all(placements.map((key) => readLivePost(platform, key))),
    loadCounts(MARKS, context, placements.map(keyText)),
    loadStored.freshMany(platform, placements.map(partsOf)),
  ]);
  return placements.flatMap(({ spaceId, authorId, id }, at) => {
    const score = posts[at] && isListedIn(posts[at], spaceId) ? scoreIn(platform.config, counts[at]) : 0;
    return score === (stored[at]?.score ?? 0) ? [] : { spaceId, authorId, id, score };
  });
}

/** It takes no lock, and looks again after each write. So of two workers that have read different counts, the later one mends it. */
async function syncScores(platform: Platform, placements: Placement[]): Promise<void> {
  const byKey = new Map(placements.map((placement) => [partsOf(placement).join(), placement]));
  const inOrder = [...byKey].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, placement]) => placement);
  for (
    let drift = await findDrift(platform, inOrder);
    drift.length > 0;
    drift = await findDrift(platform, drift)
  ) {
    const rows = drift.filter(({ score }) => score !== 0).map((each) => [...partsOf(each), each.score]);
    const text = `INSERT INTO space_scores (space_id, author_id, post_id, score) ${valuesOf(rows)}
      ON CONFLICT (space_id, author_id, post_id) DO UPDATE SET score = excluded.score`;
    if (rows.length > 0) await platform.db.query({ text }, ...rows.flat());
    const gone = drift.filter(({ score }) => score === 0);
    if (gone.length > 0) await platform.db.query(deleteScores, ...toColumns(gone.map(partsOf)));
  }
}

const placementsOf = ({ id, authorId, spaceIds }: Placed): Placement[] =>
  spaceIds.map((spaceId) => ({ spaceId, authorId, id }));

export const scorePosts: Subscriber<{ post: string; spaces?: string }> = {
  name: 'score-posts',
  kinds: [reactionsCounted, postDeleted, postModerated, postTakenOut],
  handle: (platform, events) =>
    syncScores(
      platform,
      events.flatMap(({ userId, data }) =>
        placementsOf({ id: BigInt(data.post), authorId: userId, spaceIds: idsIn(data.spaces) }),
      ),
    ),
};

export const eraseScores: SweepStep = {
  name: 'scores',
  async run(platform, { userId }, after) {
    const { placed, next } = await nextPlaced(platform.db, userId, after);
    await syncScores(platform, placed.flatMap(placementsOf));
    return next ?? null;
  },
};

const AUDIT_STEP = 2000;

const readPlacements: Statement<Placement> = {
  name: 'scan-placements',
  text: `SELECT ${PLACEMENT} FROM space_posts WHERE (space_id, author_id, post_id) > ($1, $2, $3) AND space_id <= $4
    ORDER BY space_id, author_id, post_id LIMIT ${AUDIT_STEP}`,
};

export const auditScores: Audit = async (platform, ids, repair) => {
  const { db } = platform;
  const differences: Difference[] = [];
  for (let after: Placement | undefined = { spaceId: ids[0] ?? 0n, authorId: -1n, id: -1n }; after;) {
    const step: Placement[] = await db.query(readPlacements, ...partsOf(after), ids.at(-1));
    for (const drift of await findDrift(platform, step)) {
      if (await isPending(db, scorePosts.kinds, drift.authorId, { post: String(drift.id) })) continue;
      if (await isPending(db, [accountDeleted], drift.authorId, {})) continue;
      // The post's event may have been finished since the first look, or its count have moved again.
      if ((await findDrift(platform, [drift]))[0]?.score !== drift.score) continue;
      if (repair) await syncScores(platform, [drift]);
      differences.push({
        kind: 'score',
        userId: drift.spaceId,
        detail: `${publicPostId(drift)} should have ${drift.score}`,
      });
    }
    after = step[AUDIT_STEP - 1];
  }
  return differences;
};
