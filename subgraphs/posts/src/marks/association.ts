// A mark is an account's reaction to a post, its vote in the post's poll, or its repost. All are one association, whose target is a
// post and a kind, so one read gives all the counts of a post.
import { deleteByKeys, deleteLinks, partsOf, removeFromIndex, toColumns, write } from '@fanline/platform';
import type { Association, Config, Emit, Link, Platform } from '@fanline/platform';
import { loadAccount } from '@fanline/users';
import { keyInText, keyText, type PostKey } from '../hydration/key.ts';
import { isReply, readLivePost, type Post } from '../hydration/post.ts';
import { lockAccount } from '../posts/count.ts';
import { hasPollEnded } from '../posts/due.ts';
import { textOfKey } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { IS_BALLOT_SQL, isBallot } from './ballots.ts';
import {
  markIndexed,
  reactionAdded,
  reactionRemoved,
  reactionsCounted,
  repostCreated,
  repostDeleted,
  voteAdded,
  voteRemoved,
} from './events.ts';
import { pairOf, removeOverlaps } from './overlaps.ts';
import { kindsOf } from './settings.ts';

export const MARKED = 1;

/** The kind of a repost's mark. No reaction can have it. */
export const REPOST = 'repost';

export const IS_REACTION_SQL = `kind <> '${REPOST}' AND NOT ${IS_BALLOT_SQL}`;

/** The kinds of mark that speak for a post: reposts, and the reactions that are not quiet. */
export const signalsOf = (config: Config): string[] => [REPOST, ...kindsOf(config).loud];

/** In the journal, the topic of the shared rows about who has reposted a post. */
export const REPOSTS_TOPIC = 'reposts';

/** The same for an account's latest reactions. */
export const REACTIONS_TOPIC = 'reactions';

export const targetOf = (post: PostKey, kind: string): string => `${keyText(post)}:${kind}`;

const isVote = ({ target }: Link): boolean => isBallot(String(partsOf(target)[2]));

function emitIndexed(emit: Emit, { actor, target, since }: Link): void {
  const [authorId = '', post = '', kind = ''] = partsOf(target);
  if (since) emit(markIndexed, BigInt(authorId), { marker: actor, post, kind, sinceMs: since.getTime() });
}

export const MARKS: Association = {
  name: 'mark',
  tables: { forward: 'marks', index: 'markers', counts: 'marker_counts', days: 'marker_days' },
  actor: [{ type: 'bigint', forward: 'user_id', index: 'user_id' }],
  target: [
    { type: 'bigint', forward: 'author_id', index: 'author_id' },
    { type: 'bigint', forward: 'post_id', index: 'post_id' },
    { type: 'text', forward: 'kind', index: 'kind' },
  ],
  states: ['none', 'marked'],
  counted: MARKED,
  countedBy: 2,
  sharedRowsOf: (target) =>
    target.endsWith(`:${REPOST}`) ? [`${REPOSTS_TOPIC} ${keyText(keyInText(target))}`] : [],
  rowsOfLink: (link) => (isVote(link) ? [] : [`${REACTIONS_TOPIC} ${link.actor}`]),
  changes: [reactionAdded, reactionRemoved, repostCreated, repostDeleted, voteAdded, voteRemoved],
  lockActor: lockAccount,
  onIndexed(emit, link) {
    if (!isVote(link)) emitIndexed(emit, link);
  },
  afterIndexed,
};

const deleteEntries = deleteByKeys<object>('delete-repost-rows', 'id', 'posts', {
  author_id: 'bigint',
  id: 'bigint',
});

/** For each link its post, or null if that is gone. */
const postsOf = (platform: Platform, links: Link[]): Promise<(Post | null)[]> =>
  Promise.all(links.map(({ target }) => readLivePost(platform, keyInText(target))));

/** Whether it is in a list that has the order TOP. */
const isScored = (post: Post | null): post is Post =>
  post !== null && (post.spaceIds.length > 0 || isReply(post));

function askForScores(emit: Emit, posts: Post[]): void {
  for (const post of new Map(posts.map((each) => [keyText(each), each])).values())
    emit(reactionsCounted, post.authorId, {
      post: String(post.id),
      spaces: post.spaceIds.join(),
      parent: textOfKey(post.replyToAuthorId, post.replyToId),
    });
}

/** Deletes marks with all that stands for them. It emits nothing for the log, so that a deletion stays one event. */
export async function removeMarks(platform: Platform, links: Link[]): Promise<void> {
  const scored = (await postsOf(platform, links)).filter(isScored);
  return write(platform, async (tx, emit) => {
    askForScores(emit, scored);
    type Removed = Link & { entryId: bigint | null };
    const removed = await deleteLinks<Removed>(MARKS, tx, 'forward', links, ['entry_id AS "entryId"']);
    const entries = removed.flatMap(({ actor, entryId }) => (entryId === null ? [] : [[actor, entryId]]));
    for (const { actor, entryId: id } of removed)
      if (id !== null) tx.changes(...changesOf({ id, authorId: BigInt(actor) }));
    if (entries.length > 0) await tx.query(deleteEntries, ...toColumns(entries));
    await removeFromIndex(MARKS, tx, links);
    await removeOverlaps(tx, links.map(pairOf));
  });
}

/** For a post that is gone, once its marks have been removed. */
export async function dropCounts({ db }: Platform, { authorId, id }: PostKey): Promise<void> {
  const where = { authorId, postId: id };
  await db.prisma.markerCount.deleteMany({ where });
  await db.prisma.markerOverlapCount.deleteMany({ where });
}

/**
 * A sweep misses a mark that the index takes after the sweep has passed. So each mark is compared with its post and its
 * account once it is indexed: either this sees the deletion, or the sweep that the deletion starts sees the index row.
 * The same goes for a vote and the end of its poll.
 */
async function afterIndexed(platform: Platform, links: Link[]): Promise<void> {
  const [actors, posts] = await Promise.all([
    Promise.all(links.map(({ actor }) => loadAccount.fresh(platform, BigInt(actor)))),
    postsOf(platform, links),
  ]);
  const scored = posts.filter((_post, at) => !isVote(links[at] as Link)).filter(isScored);
  const late = links.filter((link, at) => isVote(link) && posts[at] && hasPollEnded(posts[at]));
  if (scored.length + late.length > 0)
    await write(platform, (_tx, emit) => {
      for (const link of late) emitIndexed(emit, link);
      return Promise.resolve(askForScores(emit, scored));
    });
  const gone = links.filter((_link, index) => posts[index] === null || actors[index]?.deleted);
  if (gone.length > 0) await removeMarks(platform, gone);
  for (const [index, { target }] of links.entries())
    if (posts[index] === null) await dropCounts(platform, keyInText(target));
}
