// Turns a page's candidates into posts, each with its author and the viewer's own row about that author.
import { compileFunction } from 'node:vm';
import { loadLacking, type Context } from '@fanline/platform';
import { loadAccount, loadRelationships, type Account, type Standing } from '@fanline/users';
import type { HydratedPost } from './facts.ts';
import { keyOf, type PostKey } from './key.ts';
import { loadPostRow, SHOWN_FIELDS, type Post, type ShownRow } from './post.ts';

/** A post's key, with what its source has loaded on the way. A loaded Post is a candidate too. */
export interface Candidate extends PostKey {
  post?: Post;
  /** Some account's row about the author. */
  relationship?: Standing;
}

// A literal that names every field gives all copies one shape. With a spread, Node gives each its own, which doubles a page's CPU.
const toHydrated = compileFunction(
  `return { ${Object.keys(SHOWN_FIELDS)
    .map((field) => `${field}: row.${field}`)
    .join()}, row, author, viewerId, relationship, now, repost: null, facts: new Map() }`,
  ['row', 'author', 'viewerId', 'relationship', 'now'],
) as (
  row: ShownRow,
  author: Account,
  viewerId: bigint | null,
  relationship: Standing,
  now: number,
) => HydratedPost;

const loadedIn = (candidate: Candidate): Post | undefined =>
  candidate.post ?? ('author' in candidate ? (candidate as Post) : undefined);

/** The rows as they are stored, so a repost is its own row here. */
export async function loadStored(
  context: Context,
  viewerId: bigint | null,
  candidates: Candidate[],
): Promise<(HydratedPost | null)[]> {
  const [rows, authors, relationships] = await Promise.all([
    loadLacking<Candidate, ShownRow | null>(candidates, loadedIn, (keys) =>
      loadPostRow.many(
        context,
        keys.map(({ authorId, id }) => [authorId, id]),
      ),
    ),
    loadLacking(
      candidates,
      (candidate): Account | null | undefined => loadedIn(candidate)?.author,
      (keys) =>
        loadAccount.many(
          context,
          keys.map(({ authorId }) => authorId),
        ),
    ),
    loadLacking(
      candidates,
      ({ relationship }) => (relationship?.userId === viewerId ? relationship : undefined),
      (keys) =>
        loadRelationships(
          context,
          keys.map(({ authorId }) => [viewerId, authorId]),
        ),
    ),
  ]);
  const now = Date.now();
  return relationships.map((relationship, at) =>
    rows[at] && authors[at] ? toHydrated(rows[at], authors[at], viewerId, relationship, now) : null,
  );
}

async function loadOriginals(context: Context, rows: HydratedPost[]): Promise<(HydratedPost | null)[]> {
  const keys = rows.map((row) => keyOf(row.repostAuthorId, row.repostId) as PostKey);
  const [originals, towardsAuthors] = await Promise.all([
    loadStored(context, rows[0]?.viewerId ?? null, keys),
    loadRelationships(
      context,
      rows.map((row) => [row.authorId, row.repostAuthorId as bigint]),
    ),
  ]);
  for (const [at, { id, author: by, relationship }] of rows.entries())
    if (originals[at])
      originals[at].repost = { id, by, relationship, towardsAuthor: towardsAuthors[at] as Standing };
  return originals;
}

/** A repost's row gives way to the original, and becomes its `repost`. A candidate that names no row gives null. */
export const loadEntries = async (
  context: Context,
  viewerId: bigint | null,
  candidates: Candidate[],
): Promise<(HydratedPost | null)[]> =>
  loadLacking(
    await loadStored(context, viewerId, candidates),
    (row) => (row?.repostId == null ? row : undefined),
    (rows) => loadOriginals(context, rows as HydratedPost[]),
  );
