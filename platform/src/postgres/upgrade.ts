// Only the previous release may serve beside this one, until `fanline migrate --finish` shuts it out. Until then, what both
// releases write stays in a form that both can read, and a gate refuses the writes that the previous one would mishandle.
import { Refusal, UsageError } from '../errors/errors.ts';
import type { Platform } from '../platform.ts';
import type { BulkSession } from '../transfer/bulk.ts';
import type { Transaction } from './database.ts';
import { RELEASE } from './release.ts';
import type { Statement } from './statement.ts';

const FINISHED = `finished_upgrades WHERE release = ${RELEASE}`;
const readFinished: Statement<object> = { name: 'read-finished-upgrade', text: `SELECT FROM ${FINISHED}` };

// A finish cannot be undone, so a process asks only until the answer is yes.
const knownFinished = new WeakSet<Platform['db']>();

/**
 * Whether the previous release is shut out. To choose the form of a write, ask in the write's transaction. The finish waits
 * for a transaction that was told no, and then converts what it wrote.
 */
export async function isUpgradeFinished(asker: Platform | Transaction | BulkSession): Promise<boolean> {
  if ('count' in asker) return (await asker.count(FINISHED)) > 0;
  if ('isTransaction' in asker) return (await asker.query(readFinished)).length > 0;
  const { primary } = asker.db;
  if (!knownFinished.has(primary) && (await primary.coordinator.query(readFinished)).length > 0)
    knownFinished.add(primary);
  return knownFinished.has(primary);
}

/** A feature declares a write, such as `Making an account public`, and calls the result before each write of that sort. */
export const defineGate =
  (write: string) =>
  async (writer: Platform | Transaction | BulkSession): Promise<void> => {
    if (await isUpgradeFinished(writer)) return;
    const message = `${write} must wait until the operator has run \`fanline migrate --finish\``;
    throw 'count' in writer ? new UsageError(message) : new Refusal('FORBIDDEN', message);
  };

export const UNFINISHED_UPGRADE =
  'The upgrade is not finished; when no process of the previous release is left, run `fanline migrate --finish`';

/** It gives a row once the finish has run to its end. */
export const READ_COMPLETED = `SELECT FROM ${FINISHED} AND is_complete`;
