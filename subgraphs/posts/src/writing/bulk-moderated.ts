// What `moderated.ts` does for one post, an import does here for those whose state or labels it sets.
import type { BulkSession } from '@fanline/platform';
import { noteStatuses } from '@fanline/users';
import { LIMITED, MODERATION_STATES } from '../policy/moderation.ts';
import { publicIdSql } from '../posts/bulk.ts';

const stateSql = (moderation: string): string =>
  `('{${MODERATION_STATES.join()}}'::text[])[${moderation} + 1]`;

/** `from` has each post's `author_id` and `id`. The others are SQL, and `before` is null for a new post. */
export const notePostStatuses = (
  session: BulkSession,
  from: string,
  { before = 'NULL::int', after = 'moderation', hasNewLabels = 'false' } = {},
): Promise<void> =>
  noteStatuses(
    session,
    `SELECT author_id, ${publicIdSql('author_id', 'id')}, ${stateSql(before)}, ${stateSql(after)}, ${after} = ${LIMITED}, ${hasNewLabels} FROM ${from}`,
  );
