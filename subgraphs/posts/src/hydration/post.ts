// A post's row, which is the same for every reader.
import {
  byKeys,
  columnsOf,
  defineTextKeyLoader,
  keptInMemory,
  Prisma,
  timeOfId,
  type Platform,
  type PostRow,
} from '@fanline/platform';
import { loadAccount, type Account } from '@fanline/users';
import { keyText, postCursor, publicPostId, type PostKey } from './key.ts';

/** What reads need of a post's row. The rest only serves writes. */
export type ShownRow = Omit<PostRow, 'firstDigest' | 'version'>;

/** A post as it is loaded, before any rule has run. No resolver can return one. */
export interface Post extends ShownRow {
  author: Account;
}

type Texts = Record<'key' | 'id' | 'cursor' | 'createdAt', string>;

/** The ways in which a row's key is written. They are noted on the row, so a kept post spares every later page the work. */
export const textsOf = (row: PostKey & { texts?: Texts }): Texts =>
  (row.texts ??= {
    key: keyText(row),
    id: publicPostId(row),
    cursor: postCursor(row),
    createdAt: timeOfId(row.id).toISOString(),
  });

export const isReply = (post: ShownRow): boolean => post.replyToId !== null;

const { firstDigest: _digest, version: _version, ...fields } = Prisma.PostScalarFieldEnum;
export const SHOWN_FIELDS: Record<string, string> = fields;

/** By `keyText`. A write names a post in the journal with `changesOf`. */
export const loadPostRow = keptInMemory(
  'post',
  defineTextKeyLoader(
    byKeys<ShownRow>('read-posts', columnsOf(SHOWN_FIELDS, 'posts'), 'posts', {
      author_id: 'bigint',
      id: 'bigint',
    }),
    keyText,
  ),
);

/** The row as it is now, even of a deleted post. For background work. */
export const readPostRow = (platform: Platform, key: PostKey): Promise<ShownRow | null> =>
  loadPostRow.fresh(platform, keyText(key));

/** The post as it is now, for background work. Null if it or its author has been deleted. */
export async function readLivePost(platform: Platform, key: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([
    readPostRow(platform, key),
    loadAccount.fresh(platform, key.authorId),
  ]);
  return row?.deletedAt === null && author?.deleted === false ? { author, ...row } : null;
}
