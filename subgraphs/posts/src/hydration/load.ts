// Turns a page's candidates into posts, each with its author and the viewer's own row about that author.
import { compileFunction } from 'node:vm';
import { loadLacking, type Context } from '@fanline/platform';
import {
  loadAccount,
  loadBlocks,
  loadStandings,
  type Account,
  type Pair,
  type Standing,
} from '@fanline/users';
import { noFacts, type HydratedPost } from './facts.ts';
import { keyText, type PostKey } from './key.ts';
import { loadPostRow, SHOWN_FIELDS, type Post, type ShownRow } from './post.ts';

// A literal that names every field gives all copies one shape. With a spread, Node gives each its own, which doubles a page's CPU.
const toHydrated = compileFunction(
  `return { ${Object.keys(SHOWN_FIELDS)
    .map((field) => `${field}: row.${field}`)
    .join()}, row, author, viewerId, relationship, now, repost: null, facts }`,
  ['row', 'author', 'viewerId', 'relationship', 'now', 'facts'],
) as (
  row: ShownRow,
  author: Account,
  viewerId: bigint | null,
  relationship: Standing,
  now: number,
  facts: HydratedPost['facts'],
) => HydratedPost;

/** The post as it would be in its own place, with the same facts. */
export const withoutRepost = ({
  row,
  author,
  viewerId,
  relationship,
  now,
  facts,
}: HydratedPost): HydratedPost => toHydrated(row, author, viewerId, relationship, now, facts);

/** Another viewer's copy of the post, with no facts and no repost. */
export const forViewer = (
  { row, author, now }: HydratedPost,
  viewerId: bigint | null,
  relationship: Standing,
): HydratedPost => toHydrated(row, author, viewerId, relationship, now, noFacts());

/** A candidate may be a row already. */
export const isRow = (candidate: PostKey): candidate is ShownRow => 'text' in candidate;

export const loadRows = (context: Context, candidates: PostKey[]): Promise<(ShownRow | null)[]> =>
  loadLacking<PostKey, ShownRow | null>(
    candidates,
    (candidate) => (isRow(candidate) ? candidate : undefined),
    (keys) => loadPostRow.many(context, keys.map(keyText)),
  );

/** The rows as they are stored, so a repost is its own row here. A write may give the Post that it has just stored. */
export async function loadStored(
  context: Context,
  viewerId: bigint | null,
  candidates: (PostKey | Post)[],
): Promise<(HydratedPost | null)[]> {
  const authorIds = candidates.map(({ authorId }) => authorId);
  const [rows, authors, relationships] = await Promise.all([
    loadRows(context, candidates),
    loadAccount.many(context, authorIds),
    loadStandings(context, viewerId, authorIds),
  ]);
  const now = Date.now();
  return rows.map((row, at) =>
    row && authors[at]
      ? toHydrated(row, authors[at], viewerId, relationships[at] as Standing, now, noFacts())
      : null,
  );
}

async function loadOriginals(context: Context, reposts: HydratedPost[]): Promise<(HydratedPost | null)[]> {
  const keys = reposts.map(
    ({ repostAuthorId, repostId }) => ({ id: repostId, authorId: repostAuthorId }) as PostKey,
  );
  const [originals, blocks] = await Promise.all([
    loadStored(context, reposts[0]?.viewerId ?? null, keys),
    loadBlocks(
      context,
      reposts.map(({ authorId, repostAuthorId }) => `${authorId}:${repostAuthorId}` as Pair),
    ),
  ]);
  for (const [at, { row, author: by, relationship }] of reposts.entries())
    if (originals[at]) originals[at].repost = { row, by, relationship, isBlocked: blocks[at] !== false };
  return originals;
}

/** A repost's row gives way to the original, and becomes its `repost`. A candidate that names no row gives null. */
export const loadEntries = async (
  context: Context,
  viewerId: bigint | null,
  candidates: PostKey[],
): Promise<(HydratedPost | null)[]> =>
  loadLacking(
    await loadStored(context, viewerId, candidates),
    (row) => (row?.repostId == null ? row : undefined),
    (rows) => loadOriginals(context, rows as HydratedPost[]),
  );
