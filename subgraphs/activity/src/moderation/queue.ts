// The cases that a caller may see.
import {
  badCursor,
  batchOf,
  cursorParts,
  defineRead,
  encodeCursor,
  END_OF_TIME,
  pageSize,
  parseId,
  toConnection,
  walk,
} from '@fanline/platform';
import type { CaseRow, Connection, Context, PageArgs, Read } from '@fanline/platform';
import { moderatorSeesCase } from '@fanline/posts';
import {
  CASE_COLUMNS,
  MODERATOR,
  requireRoleToRead,
  requireStaff,
  STAFF_QUEUE,
  viewerOf,
} from '@fanline/users';
import { loadStaffRow } from './rows.ts';
import { findTarget, parseTarget, type Found } from './targets.ts';

/** What the resolvers of `ModerationCase` get. */
export interface ShownCase extends CaseRow {
  found: Found;
}

async function ifShown(context: Context, row: CaseRow): Promise<ShownCase | null> {
  const [viewer, key] = [await viewerOf(context), parseTarget(row.targetId)];
  const found = key && (await findTarget(context, key));
  const isShown = found && (viewer.isStaff || (found.post && moderatorSeesCase(found.post, viewer)));
  return isShown ? { found, ...row } : null;
}

type Place = Pick<CaseRow, 'since' | 'targetId'>;

const defineQueueRead = (isOpen: boolean): Read<CaseRow> => {
  const order = isOpen ? 'ASC' : 'DESC';
  return defineRead({
    name: `list-${isOpen ? 'open' : 'closed'}-cases`,
    types: { spaceId: 'bigint', since: 'timestamptz', targetId: 'text', limit: 'bigint' },
    text: `SELECT ${CASE_COLUMNS} FROM cases WHERE num_nulls(since) = 0 AND space_id = :spaceId AND is_open = ${isOpen}
      AND (since, target_id) ${isOpen ? '>' : '<'} (:since, :targetId) ORDER BY since ${order}, target_id ${order} LIMIT :limit`,
    mostCalls: 1,
  });
};

const QUEUES = {
  open: { read: defineQueueRead(true), startMs: 0 },
  closed: { read: defineQueueRead(false), startMs: END_OF_TIME },
};

function parseCursor(name: keyof typeof QUEUES, cursor?: string | null): Place {
  if (cursor == null) return { since: new Date(QUEUES[name].startMs), targetId: '' };
  const [time, targetId = ''] = cursorParts(`${name}-case`, cursor);
  const ms = parseId(time);
  if (ms === null || ms > END_OF_TIME || !parseTarget(targetId)) throw badCursor();
  return { since: new Date(Number(ms)), targetId };
}

type CaseEdge = { cursor: string; node: ShownCase };

export async function listCases(
  context: Context,
  args: PageArgs & { spaceId?: string | null; isOpen?: boolean | null },
): Promise<Connection<CaseEdge>> {
  if (args.spaceId == null) requireStaff(context);
  const spaceId =
    args.spaceId == null ? STAFF_QUEUE : (await requireRoleToRead(context, args.spaceId, MODERATOR)).space.id;
  const [size, name] = [pageSize(args), args.isOpen === false ? ('closed' as const) : ('open' as const)];
  const cursorOf = ({ since, targetId }: Place): string =>
    encodeCursor(`${name}-case`, since.getTime(), targetId);
  const { items, stoppedAt } = await walk<CaseRow, Place, CaseEdge>(
    context.budget,
    {
      start: parseCursor(name, args.after),
      source: async ({ since, targetId }, limit) =>
        batchOf(await QUEUES[name].read(context.platform.db, { spaceId, since, targetId, limit }), limit),
      keep: async (rows) =>
        (await Promise.all(rows.map((row) => ifShown(context, row))))
          .filter((node) => node !== null)
          .map((node) => ({ cursor: cursorOf(node), node })),
    },
    size + 1,
  );
  return toConnection(items, size, args, stoppedAt && cursorOf(stoppedAt));
}

export async function findCase(context: Context, targetId: string): Promise<ShownCase | null> {
  requireStaff(context);
  const key = parseTarget(targetId);
  const [row] = key ? await loadStaffRow(context, key) : [];
  return row ? ifShown(context, row) : null;
}
