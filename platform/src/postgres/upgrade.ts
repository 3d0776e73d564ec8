// While release 1 may still be serving, nothing is written that it would show wrongly. `fanline migrate --finish` stops
// that release for good, and then such writes are allowed.
import { Refusal } from '../errors/errors.ts';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';
import type { BulkSession } from '../transfer/bulk.ts';
import type { BulkConnection } from './connection.ts';
import type { Queries } from './statement.ts';

/** A FROM clause that has a row once the upgrade is finished. */
export const FINISHED_UPGRADE = 'finished_upgrades WHERE release = 2';

export const UNFINISHED_UPGRADE =
  'The upgrade from release 1 is not finished; when no process of that release is left, run `fanline migrate --finish`';

export const isUpgradeFinished = async (sql: Queries): Promise<boolean> =>
  (await sql.query({ name: 'read-finished-upgrade', text: `SELECT FROM ${FINISHED_UPGRADE}` })).length > 0;

/** The same, for a command with a connection of its own. */
export const findsUpgradeFinished = async (client: BulkConnection): Promise<boolean> =>
  (await client.query(`SELECT FROM ${FINISHED_UPGRADE}`)).rows.length > 0;

// It cannot be undone, so a process asks only until the answer is yes.
const stateOf = oncePer((_platform: Platform) => ({ isFinished: false }));

const waitsForFinish = (what: string): string =>
  `${what} cannot be stored until the operator has run \`fanline migrate --finish\``;

/** `what` names the refused thing, such as `A reply`. */
export async function requireFinishedUpgrade(platform: Platform, what: string): Promise<void> {
  const state = stateOf(platform);
  if (!state.isFinished && (await isUpgradeFinished(platform.db.coordinator))) state.isFinished = true;
  if (!state.isFinished) throw new Refusal('FORBIDDEN', waitsForFinish(what));
}

/** For an import: until the upgrade is finished, the staged rows that meet the condition are bad. */
export async function rejectUntilFinished(session: BulkSession, what: string, where = 'true'): Promise<void> {
  if ((await session.count(FINISHED_UPGRADE)) === 0)
    await session.reject(`SELECT line, '${waitsForFinish(what)}' FROM staged WHERE ${where}`);
}
