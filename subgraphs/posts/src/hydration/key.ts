import { decodeCursor, encodeCursor, MAX_ID, parseId, partsOf } from '@fanline/platform';

/** Names a post and orders it. The author breaks ties, since imported posts of different authors can share an id. */
export interface PostKey {
  id: bigint;
  authorId: bigint;
}

/** Keys below and above every post's. */
export const BOTTOM: PostKey = { id: 0n, authorId: 0n };
export const TOP: PostKey = { id: MAX_ID, authorId: MAX_ID };

export const isNewer = (a: PostKey, b: PostKey): boolean =>
  a.id > b.id || (a.id === b.id && a.authorId > b.authorId);

export const newestFirst = <Key extends PostKey>(keys: Key[]): Key[] =>
  keys.toSorted((a, b) => (isNewer(a, b) ? -1 : 1));

/** The key in two columns of a row, which may be empty. */
export const keyOf = (authorId: bigint | null, id: bigint | null): PostKey | null =>
  authorId === null || id === null ? null : { id, authorId };

/** The key as associations and events have it. */
export const keyText = ({ authorId, id }: PostKey): string => `${authorId}:${id}`;

/** Reads the start of an association's key. */
export function keyInText(text: string): PostKey {
  const [authorId = '', id = ''] = partsOf(text);
  return { id: BigInt(id), authorId: BigInt(authorId) };
}

/** The id in the API. It holds the author's id, so that a lookup needs only one shard. */
export const publicPostId = ({ id, authorId }: PostKey): string => `p${id}_${authorId}`;

export function parsePostId(publicId: string): PostKey | null {
  const [id, authorId] = /^p(\d+)_(\d+)$/.exec(publicId)?.slice(1).map(parseId) ?? [];
  return id == null || authorId == null ? null : { id, authorId };
}

export const postCursor = ({ id, authorId }: PostKey): string => encodeCursor('post', id, authorId);

export function parsePostCursor(cursor: string | null | undefined, field?: string): PostKey {
  if (cursor == null) return TOP;
  const [id, authorId] = decodeCursor('post', cursor, field);
  return { id, authorId };
}
