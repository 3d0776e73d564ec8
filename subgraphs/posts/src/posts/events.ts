import type { EventKind } from '@fanline/platform';
import { keyText } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';

/** These events are stored under the author's id. */
export type PostChange = {
  post: string;
  version?: number;
  /** For a reply, as `keyText` writes them. */
  parent?: string;
  root?: string;
  /** 1 if the post was given a time in the past. */
  backdated?: number;
  clientId?: string | null;
  /** Only in a creation: the quoted post. */
  quote?: string;
  /** Only in a creation: 1 if the text has no tags. */
  untagged?: number;
  /** The ids of the accounts that this change mentions and the post did not name before, with commas between them. */
  mentioned?: string;
  /** From `staffOf`. */
  staff?: string;
};

export const postCreated: EventKind<PostChange> = { name: 'post.created', lane: 'posts' };
export const postUpdated: EventKind<PostChange> = { name: 'post.updated', lane: 'posts' };
export const postDeleted: EventKind<PostChange> = { name: 'post.deleted', lane: 'posts' };

export const textOfKey = (authorId: bigint | null, id: bigint | null): string | undefined =>
  authorId === null || id === null ? undefined : keyText({ authorId, id });

export const toPostChange = (row: ShownRow & { version: number }): PostChange => ({
  post: String(row.id),
  version: row.version,
  clientId: row.clientId,
  parent: textOfKey(row.replyToAuthorId, row.replyToId),
  root: textOfKey(row.rootAuthorId, row.rootId),
});
