// At the end of an import, gives the states that its files have set the cases and the decisions that they lack.
import type { ImportSession } from '@fanline/platform';
import { STAFF_QUEUE } from '@fanline/users';

const KEY = 'owner_id, target_id';

/** A held post waits for staff. Once it is held no more, only a report or an appeal keeps it waiting. */
async function queueHolds(session: ImportSession): Promise<void> {
  if ((await session.derive('holds', 'SELECT * FROM imported_holds')) === 0) return;
  await session.run(`INSERT INTO cases (${KEY}, space_id, is_open, since) SELECT ${KEY}, ${STAFF_QUEUE}, true, now() FROM holds WHERE is_held
    ON CONFLICT (${KEY}, space_id) DO UPDATE SET is_open = true, since = excluded.since WHERE NOT cases.is_open`);
  await session.derive(
    'settled',
    `SELECT ${KEY}, round FROM cases JOIN holds USING (${KEY}) WHERE space_id = ${STAFF_QUEUE} AND is_open AND NOT is_held
    EXCEPT SELECT ${KEY}, round FROM reports JOIN holds USING (${KEY})
    EXCEPT SELECT ${KEY}, appeal_round FROM decisions JOIN holds USING (${KEY})`,
  );
  await session.run(`UPDATE cases SET is_open = false, since = now(), round = cases.round + 1 FROM settled
    WHERE cases.owner_id = settled.owner_id AND cases.target_id = settled.target_id AND space_id = ${STAFF_QUEUE}`);
}

/** Only its decision brings a limit back after a removal or a suspension. */
async function recordLimits(session: ImportSession): Promise<void> {
  if ((await session.derive('limits', 'SELECT DISTINCT * FROM imported_limits')) === 0) return;
  await session.derive(
    'histories',
    `SELECT ${KEY}, max(number) AS last, bool_or(in_force AND action = 'LIMIT') AS has_limit
    FROM decisions JOIN limits USING (${KEY}) GROUP BY 1, 2`,
  );
  await session.run(`INSERT INTO decisions (${KEY}, number, action, decided_at, in_force)
    SELECT ${KEY}, coalesce(last, 0) + 1, 'LIMIT', now(), true FROM limits LEFT JOIN histories USING (${KEY}) WHERE has_limit IS NOT TRUE`);
}

export async function completeImportedStatuses(session: ImportSession): Promise<void> {
  await queueHolds(session);
  await recordLimits(session);
}
