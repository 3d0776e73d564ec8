import type { EventKind, Link, Payload } from '@fanline/platform';
import { keyInText, keyText } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';
import { SPACE } from '../policy/audience.ts';
import { HELD } from '../policy/moderation.ts';
import { isListedIn } from '../policy/placement.ts';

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
  /** Only in the creation of a post that is no reply: the `tagRoute` of each of its tags, with commas between them. */
  tags?: string;
  /** The ids of the spaces in which it was placed, and of those that list it after this change, with commas between them. */
  spaces?: string;
  listedIn?: string;
  /** With `spaces`: its audience and its kind, with a colon between them. */
  audienceAndKind?: string;
  /** For a reply: the `spaces` of its root, or an empty text. Left out if the writer did not have the root at hand. */
  threadSpaces?: string;
  /** 1 if its own audience is SPACE. */
  isSpacePost?: number;
  /** The ids of the accounts that this change mentions and the post did not name before, with commas between them. */
  mentioned?: string;
  /** Only in the creation of a post that is not held: 1 if any follower has asked to be told of the author's posts. */
  bells?: number;
  /** 1 if the post is held after this change. */
  held?: number;
  /** From `staffOf`. */
  staff?: string;
};

export const postCreated: EventKind<PostChange> = { name: 'post.created', lane: 'posts' };
export const postUpdated: EventKind<PostChange> = { name: 'post.updated', lane: 'posts' };
export const postDeleted: EventKind<PostChange> = { name: 'post.deleted', lane: 'posts' };
/** A worker has set `is_expired`. */
export const postExpired: EventKind<PostChange> = { name: 'post.expired', lane: 'posts' };
/** A worker has found that the post's poll has closed. */
export const pollEnded: EventKind<PostChange> = { name: 'poll.ended', lane: 'posts' };
/** A decision has changed its state. */
export const postModerated: EventKind<PostChange> = { name: 'post.moderated', lane: 'posts' };
/**
 * A held post has been let through. The payload is as a creation's, or with `edited` as that of the edit that was held.
 */
export const postReleased: EventKind<PostChange & { edited?: number }> = {
  name: 'post.released',
  lane: 'posts',
};
/** `space` is the one that it has left, and `by` the account that took it out. */
export const postTakenOut: EventKind<PostChange & { space: string; by?: string }> = {
  name: 'post.taken-out',
  lane: 'posts',
};

/** For an association whose actors are posts: what the payload of a link's event holds. */
export const partForPost = ({ actor }: Link): Payload => ({ post: String(keyInText(actor).id) });

/** Reads a list of ids in a payload. */
export const idsIn = (list?: string): bigint[] => (list ? list.split(',').map(BigInt) : []);

export const textOfKey = (authorId: bigint | null, id: bigint | null): string | undefined =>
  authorId === null || id === null ? undefined : keyText({ authorId, id });

export const toPostChange = (row: ShownRow & { version: number }, root?: ShownRow | null): PostChange => ({
  post: String(row.id),
  version: row.version,
  clientId: row.clientId,
  parent: textOfKey(row.replyToAuthorId, row.replyToId),
  root: textOfKey(row.rootAuthorId, row.rootId),
  spaces: row.spaceIds.join() || undefined,
  listedIn: row.spaceIds.filter((id) => isListedIn(row, id)).join() || undefined,
  audienceAndKind: row.spaceIds.length > 0 ? `${row.audience}:${row.kind}` : undefined,
  threadSpaces: root?.spaceIds.join(),
  isSpacePost: row.audience === SPACE ? 1 : undefined,
  held: row.moderation === HELD ? 1 : undefined,
});
