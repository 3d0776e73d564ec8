import type { EventKind } from '@fanline/platform';
import { keyText } from '../pipeline/key.ts';
import type { ShownRow } from '../visibility/rules.ts';

/** These events are stored under the author's id. Release 1 wrote only `post`. */
export type PostChange = {
  post: string;
  version?: number;
  /** For a reply, as `keyText` writes them. */
  parent?: string;
  root?: string;
  /** 1 if the post was given a time in the past. */
  backdated?: number;
};

export const postCreated: EventKind<PostChange> = {
  name: 'post.created',
  lane: 'posts',
  olderNames: ['post-created'],
};
export const postUpdated: EventKind<PostChange> = { name: 'post.updated', lane: 'posts' };
export const postDeleted: EventKind<PostChange> = { name: 'post.deleted', lane: 'posts' };

const textOf = (authorId: bigint | null, id: bigint | null): string | undefined =>
  authorId === null || id === null ? undefined : keyText({ authorId, id });

export const toPostChange = (row: ShownRow & { version: number }): PostChange => ({
  post: String(row.id),
  version: row.version,
  parent: textOf(row.replyToAuthorId, row.replyToId),
  root: textOf(row.rootAuthorId, row.rootId),
});
