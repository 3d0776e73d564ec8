import { byOwners, defineIdLoader } from '@fanline/platform';
import type { Call, Context, Statement, Transaction } from '@fanline/platform';
import {
  canSeeContent,
  isSelfOrStaff,
  loadRelationship,
  viewerOf,
  type Account,
  narrowestAudienceOf,
} from '@fanline/users';
import { isReply, type ShownRow } from '../hydration/post.ts';
import { ONLY_ME, PUBLIC, SPACE } from '../policy/audience.ts';
import { isWithheld, isWithheldSql } from '../policy/moderation.ts';

type Counted = Pick<ShownRow, 'audience' | 'moderation' | 'isExpired'>;

/** Replies, reposts and SPACE posts are not counted. */
export const IS_COUNTED_SQL = `num_nulls(deleted_at, reply_to_id, repost_id) = 3 AND audience <> ${SPACE}`;

/** The columns of `post_counts`, in the order of AUDIENCES. The first counts the posts of all four audiences, and each other those of its own. */
export const COUNT_COLUMNS = ['count', 'for_followers', 'for_close_friends', 'for_author'];

/** The audience under which a post is counted. A held, removed or expired one is seen by the same people as an ONLY_ME one. */
const countedAs = (post: Counted): number =>
  (isWithheld(post) || post.isExpired) && post.audience !== SPACE ? ONLY_ME : post.audience;

export const countedAsSql = (
  audience = 'audience',
  moderation = 'moderation',
  isExpired = 'is_expired',
): string =>
  `CASE WHEN (${isWithheldSql(moderation)} OR ${isExpired}) AND ${audience} <> ${SPACE} THEN ${ONLY_ME} ELSE ${audience} END`;

/** SQL for what a post of this audience adds to each of those columns. */
export const amountsSql = (audience: string): string[] =>
  COUNT_COLUMNS.map((_column, own) => `(${audience} ${own === PUBLIC ? `<> ${SPACE}` : `= ${own}`})::int`);

/** The assignments that count one new post. */
export const countOnePostSql = (audience: string): string =>
  amountsSql(audience)
    .map((amount, at) => `${COUNT_COLUMNS[at]} = ${COUNT_COLUMNS[at]} + ${amount}`)
    .join();

const addRowsSql = (rows: string): string =>
  `INSERT INTO post_counts (user_id, ${COUNT_COLUMNS.join()}) ${rows} ON CONFLICT (user_id)
    DO UPDATE SET ${COUNT_COLUMNS.map((column) => `${column} = post_counts.${column} + excluded.${column}`).join()}`;

/** For an import: counts the posts of a FROM clause that has `author_id`, `audience`, `moderation` and `is_expired`, or with the sign `-` uncounts them. */
export const countPostsSql = (from: string, sign: '+' | '-'): string =>
  addRowsSql(
    `SELECT author_id, ${amountsSql(countedAsSql())
      .map((amount) => `${sign}sum(${amount})`)
      .join()} FROM ${from} GROUP BY 1`,
  );

const add: Statement<never> = { name: 'add-to-post-counts', text: addRowsSql('VALUES ($1, $2, $3, $4, $5)') };

export function addToPostCounts(
  tx: Transaction,
  authorId: bigint,
  changes: [audience: number, amount: number][],
): Promise<unknown> {
  const sumFor = (own: number): number =>
    changes.reduce(
      (sum, [audience, amount]) =>
        (own === PUBLIC ? audience !== SPACE : own === audience) ? sum + amount : sum,
      0,
    );
  return tx.query(add, authorId, ...COUNT_COLUMNS.map((_column, own) => sumFor(own)));
}

/** For a stored post that changes, or with no `after` is deleted. */
export async function recountPost(tx: Transaction, before: ShownRow, after?: Counted): Promise<void> {
  const [from, to] = [countedAs(before), after && countedAs(after)];
  if (isReply(before) || from === to) return;
  await addToPostCounts(
    tx,
    before.authorId,
    to === undefined
      ? [[from, -1]]
      : [
          [from, -1],
          [to, 1],
        ],
  );
}

const lock: Statement<object> = {
  name: 'lock-account',
  // Postgres locks the row even though the condition keeps it from being written.
  text: 'INSERT INTO post_counts (user_id) VALUES ($1) ON CONFLICT (user_id) DO UPDATE SET count = 0 WHERE false',
};

/** Takes the lock under which one account's rows in the posts and feed subgraphs change. */
export const lockAccount = (tx: Transaction, authorId: bigint): Promise<unknown> => tx.query(lock, authorId);

/** `lockAccount` for a conditional write. */
export const accountLock = (authorId: bigint): Call => [lock, authorId];

/** `counts` has the number of the account's posts of each audience, in the order of AUDIENCES. */
type Counts = { id: bigint; counts: number[] };

export const readPostCounts = byOwners<Counts>(
  'read-post-counts',
  `SELECT user_id AS id, ARRAY[${COUNT_COLUMNS.join(' - ')}, ${COUNT_COLUMNS.slice(1).join()}] AS counts FROM post_counts`,
  'user_id',
);

const loadCounts = defineIdLoader(readPostCounts);

/** As many as `User.posts` lists for the caller. */
export async function countVisiblePosts(context: Context, author: Account): Promise<number> {
  const viewer = await viewerOf(context);
  const [relationship, row] = await Promise.all([
    loadRelationship(context, viewer.id, author.id),
    loadCounts(context, author.id),
  ]);
  if (!row || !canSeeContent(viewer, author, relationship)) return 0;
  const narrowest = isSelfOrStaff(viewer, author) ? ONLY_ME : narrowestAudienceOf(relationship);
  return Math.max(
    0,
    row.counts.slice(0, narrowest + 1).reduce((sum, count) => sum + count),
  );
}
