// A reply is tied to two posts: the one that it answers, and its thread's root. The reply's own row is the source of truth for
// both ties. A tie begins with the reply and ends with its deletion, so it has only the versions 1 and 2.
import { NONE, timeOfId, type Association } from '@fanline/platform';
import { keyText } from '../hydration/key.ts';
import { timeOfIdSql } from '../posts/bulk.ts';
import { lockAccount } from '../posts/count.ts';
import { removeErased } from '../posts/erase.ts';
import { partForPost, postCreated, postDeleted, type PostChange } from '../posts/events.ts';

export const REPLYING = 1;

const rowsSql = (
  table: string,
): string => `SELECT author_id, id, reply_to_author_id, reply_to_id, root_author_id, root_id,
    CASE WHEN deleted_at IS NULL THEN ${REPLYING} ELSE ${NONE} END AS state,
    CASE WHEN deleted_at IS NULL AND reply_to_id IS NOT NULL THEN ${timeOfIdSql('id')} END AS since,
    CASE WHEN deleted_at IS NULL THEN 1 ELSE 2 END AS version
  FROM ${table}`;

/** The replies of a table with the columns of `posts`, as a forward table. */
export const linksSql = (table: string): string => `(${rowsSql(table)} WHERE reply_to_id IS NOT NULL)`;

function defineTie(
  name: string,
  tables: Omit<Association['tables'], 'forward'>,
  { column, payload }: { column: string; payload: 'parent' | 'root' },
): Association {
  const association: Association = {
    name,
    tables: { ...tables, forward: `${linksSql('posts')} AS links` },
    unfilteredForward: `(${rowsSql('posts')}) AS links`,
    actor: [
      { type: 'bigint', forward: 'author_id', index: 'replier_id' },
      { type: 'bigint', forward: 'id', index: 'reply_id' },
    ],
    target: [
      { type: 'bigint', forward: `${column}_author_id`, index: 'author_id' },
      { type: 'bigint', forward: `${column}_id`, index: 'post_id' },
    ],
    states: ['none', 'reply'],
    counted: REPLYING,
    sharedRowsOf: (post) => [`${tables.index} ${post}`],
    changes: [postCreated, postDeleted],
    payloads: {
      linksIn({ kind, userId, data }) {
        const { post, [payload]: target } = data as PostChange;
        if (target === undefined) return [];
        const actor = keyText({ authorId: userId, id: BigInt(post) });
        return kind === postDeleted.name
          ? [{ actor, target, state: NONE, since: null, version: 2 }]
          : [{ actor, target, state: REPLYING, since: timeOfId(BigInt(post)), version: 1 }];
      },
      partFor: partForPost,
    },
    lockActor: lockAccount,
    afterIndexed: (platform, links) => removeErased(association, platform, links),
  };
  return association;
}

export const REPLIES = defineTie(
  'reply',
  { index: 'replies', counts: 'reply_counts' },
  { column: 'reply_to', payload: 'parent' },
);

export const THREADS = defineTie(
  'thread',
  { index: 'thread_replies', counts: 'thread_counts' },
  { column: 'root', payload: 'root' },
);
