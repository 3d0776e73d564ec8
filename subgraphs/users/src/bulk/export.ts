import { isoTimeSql } from '@fanline/platform';
import { FOLLOWING, NONE } from '../graph/edge.ts';

// OFFSET 0 makes Citus gather the other ends first, since they live on other shards.
const edges = (owner: string, other: string, columns: string, where: string): string => `
  SELECT owner.subject AS "${owner}", other.subject AS "${other}" ${columns}
  FROM relationships JOIN users owner ON owner.id = user_id
    JOIN (SELECT id, subject, openings FROM users WHERE NOT deleted OFFSET 0) other ON other.id = other_id
  WHERE NOT owner.deleted AND ${where} ORDER BY user_id, other_id`;

/** One query for each file of an export, in the columns that the import reads. */
export const GRAPH_EXPORTS = {
  users: `SELECT subject, 'u' || id AS fanline_id, handle, display_name, bio, avatar_id, is_private,
    ${isoTimeSql('created_at')} AS created_at, suspended FROM users WHERE NOT deleted ORDER BY id`,
  blocks: edges('user', 'target', `, ${isoTimeSql('blocked_at')} AS created_at`, 'blocked_at IS NOT NULL'),
  // A request whose target has gone public since is as good as accepted.
  follows: edges(
    'follower',
    'followee',
    `, ${isoTimeSql('since')} AS created_at,
      CASE WHEN state = ${FOLLOWING} OR other.openings > asked_at_opening THEN 'following' ELSE 'requested' END AS state`,
    `state <> ${NONE}`,
  ),
  mutes: edges(
    'user',
    'target',
    `, ${isoTimeSql('muted_at')} AS created_at, ${isoTimeSql('muted_until')} AS until`,
    'muted_at IS NOT NULL',
  ),
  dismissals: edges('user', 'target', '', 'dismissed'),
};
