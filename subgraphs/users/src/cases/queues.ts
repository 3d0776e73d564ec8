// A case waits in the staff's queue. That of a post also waits in the queue of each of its spaces. Callers hold `lockCases`.
import {
  columnsOf,
  Prisma,
  type CaseRow,
  type Sql,
  type Statement,
  type Transaction,
} from '@fanline/platform';
import { lockCases } from './lock.ts';

export interface CaseKey {
  /** The account or the space, or the author of the post. */
  ownerId: bigint;
  /** The target's id in the API. */
  targetId: string;
}

/** It stands in the place of a space's id. */
export const STAFF_QUEUE = 0n;

export interface Case extends CaseKey {
  /** None if there is no such case. */
  queues: CaseRow[];
  isOpen: boolean;
  round: number;
}

export const CASE_COLUMNS = columnsOf(Prisma.ModerationCaseScalarFieldEnum, 'cases');

const readQueues: Statement<CaseRow> = {
  name: 'read-queues-of-case',
  text: `SELECT ${CASE_COLUMNS} FROM cases WHERE owner_id = $1 AND target_id = $2`,
};

export async function readCase(sql: Sql, { ownerId, targetId }: CaseKey): Promise<Case> {
  const queues = await sql.query(readQueues, ownerId, targetId);
  const { isOpen = false, round = 1 } = queues.find(({ spaceId }) => spaceId === STAFF_QUEUE) ?? {};
  return { ownerId, targetId, queues, isOpen, round };
}

// A case that is open keeps its place.
const move: Statement<never> = {
  name: 'move-case',
  text: `INSERT INTO cases (owner_id, target_id, space_id, is_open, since, round) VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (owner_id, target_id, space_id) DO UPDATE SET is_open = excluded.is_open, since = excluded.since, round = excluded.round
    WHERE NOT (cases.is_open AND excluded.is_open)`,
};

/** It writes nothing where the case is open already, so the reports of one target share no row. */
export async function openCase(tx: Transaction, found: Case, spaceIds: bigint[] = []): Promise<void> {
  const now = new Date();
  for (const id of [STAFF_QUEUE, ...spaceIds.toSorted((a, b) => (a < b ? -1 : 1))])
    if (!found.queues.some(({ spaceId, isOpen }) => spaceId === id && isOpen))
      await tx.query(move, found.ownerId, found.targetId, id, true, now, found.round);
}

/** Closing it in the staff's queue ends its round. */
export async function closeCase(tx: Transaction, found: Case, queueIds: bigint[]): Promise<void> {
  const now = new Date();
  for (const id of new Set(queueIds))
    await tx.query(move, found.ownerId, found.targetId, id, false, now, found.round + 1);
}

export const openQueuesOf = ({ queues }: Case): bigint[] =>
  queues.filter(({ isOpen }) => isOpen).map(({ spaceId }) => spaceId);

/** For a case that has lost its point in one queue, with no decision. It takes the lock itself. */
export async function leaveQueue(tx: Transaction, key: CaseKey, queueId: bigint): Promise<void> {
  await lockCases(tx, [key.ownerId]);
  const found = await readCase(tx, key);
  if (openQueuesOf(found).includes(queueId)) await closeCase(tx, found, [queueId]);
}

/** Steps for the conditional write of a new post that is held. They record what `applyRuling` would. */
export const HOLD = {
  types: { targetId: 'text', holdMessage: 'text', heldAt: 'timestamptz' },
  steps: `opened AS (INSERT INTO cases (owner_id, target_id, space_id, is_open, since)
      SELECT :userId, :targetId, ${STAFF_QUEUE}, true, :heldAt FROM written
    ), held AS (INSERT INTO decisions (owner_id, target_id, number, action, message, decided_at, in_force)
      SELECT :userId, :targetId, 1, 'HOLD', :holdMessage, :heldAt, true FROM written)`,
};
