// What the imports of posts, accounts and spaces share of moderation.
import { checkData, type BulkSession, type ImportRow, type StagedValue } from '@fanline/platform';
import { checkStoredLabels } from './status.ts';

/** The columns of an account and of a space that only the backend and moderators set, with their SQL types. */
export const BACKEND_COLUMNS = { labels: 'text[]', server_data: 'text' };

/** An app's table may have columns of these names that were never meant to be public. */
export const BACKEND_IF_ASKED = { labels: 'others could read them', server_data: 'others could read it' };

/** The values for BACKEND_COLUMNS. An empty cell is null, and so differs from an empty list. */
export function stageBackendColumns(row: ImportRow): StagedValue[] {
  const data = row.json('server_data');
  return [
    row.has('labels') ? checkStoredLabels('labels', row.list('labels')) : null,
    data === null ? null : checkData('serverData', data),
  ];
}

/** A label may hide something in an app, so only `--sync` takes one off. */
export const wantedLabelsSql = ({ isSync }: BulkSession, given: string, stored: string): string =>
  `CASE WHEN ${given} @> ${isSync ? `'{}'` : stored} THEN ${given} ELSE ${stored} END`;

const KEY = 'owner_id bigint, target_id text COLLATE "C"';

/**
 * The tables of the posts whose hold an import begins or ends, and of what it limits. They last for all of its files, since
 * a later one may bring the cases and the decisions.
 */
export const CREATE_IMPORTED_STATUSES = `CREATE TEMPORARY TABLE imported_holds (${KEY}, is_held boolean);
  CREATE TEMPORARY TABLE imported_limits (${KEY})`;

/** The query gives the owner and the target of each. */
export const noteLimits = (session: BulkSession, select: string): Promise<number> =>
  session.run(`INSERT INTO imported_limits ${select}`);

/**
 * Takes out of force the decisions that an import overrides, so that their `until` undoes nothing. As after a ruling, a limit
 * stays under a removal or a suspension. The query gives, in this order: `owner_id`, `target_id`, the state before (null for
 * something new), the state after, whether the file calls it limited (null if it does not say), and whether its labels change.
 */
export async function noteStatuses(session: BulkSession, select: string): Promise<void> {
  const count = await session.derive(
    'statuses',
    `SELECT * FROM (${select}) AS given (owner_id, target_id, old_state, state, is_limited, has_new_labels)
    WHERE coalesce(old_state, 'CLEAR') <> state OR has_new_labels`,
  );
  if (count === 0) return;
  await session.run(`UPDATE decisions SET in_force = false, held_labels = '{}' FROM statuses
    WHERE decisions.owner_id = statuses.owner_id AND decisions.target_id = statuses.target_id AND in_force AND CASE
      WHEN action IN ('LABEL', 'RESTORE') THEN has_new_labels
      ELSE old_state <> state AND (action <> 'LIMIT' OR (state IN ('CLEAR', 'LIMITED') AND is_limited IS NOT NULL)) END`);
  await session.run(`INSERT INTO imported_holds SELECT owner_id, target_id, state = 'HELD' FROM statuses
    WHERE 'HELD' IN (old_state, state) AND old_state IS DISTINCT FROM state`);
  await noteLimits(session, 'SELECT owner_id, target_id FROM statuses WHERE is_limited');
}
