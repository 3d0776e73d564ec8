// The ways to a space that the caller may see.
import {
  badInput,
  checkCount,
  MAX_PAGE,
  pageSize,
  Refusal,
  toConnection,
  walk,
  WORK,
} from '@fanline/platform';
import type { Connection, Context, PageArgs, Source } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { canReadSpace, canSeeSpace, type Access, type Space } from '../visibility/spaces.ts';
import { isKey } from './fields.ts';
import { loadAccesses } from './membership.ts';
import { loadSpaceKey, parseSpaceId } from './space.ts';

/** `field` names the argument, where a mutation has other ids too. */
export const noSuchSpace = (field?: string): Refusal =>
  field
    ? new Refusal('NOT_FOUND', `${field} names no space`, { field })
    : new Refusal('NOT_FOUND', 'No such space');

/** Each space with the caller's membership of it; null for one that is missing or hidden. */
export async function findAccesses(context: Context, ids: bigint[]): Promise<(Access | null)[]> {
  const viewer = await viewerOf(context);
  return (await loadAccesses(context, viewer.id, ids)).map((access) =>
    access && canSeeSpace(viewer, access) ? access : null,
  );
}

export const findAccess = async (context: Context, id: bigint | null): Promise<Access | null> =>
  id === null ? null : ((await findAccesses(context, [id]))[0] ?? null);

export async function requireAccess(context: Context, publicId: string): Promise<Access> {
  const access = await findAccess(context, parseSpaceId(publicId));
  if (!access) throw noSuchSpace();
  return access;
}

export const findSpaceById = async (context: Context, id: bigint | null): Promise<Space | null> =>
  (await findAccess(context, id))?.space ?? null;

export const findSpaceByPublicId = (context: Context, publicId: string): Promise<Space | null> =>
  findSpaceById(context, parseSpaceId(publicId));

export function findByKeys(context: Context, keys: string[]): Promise<(Space | null)[]> {
  return context.budget.meter.step(checkCount('keys', keys, MAX_PAGE).length * WORK.row, async () => {
    const rows = await loadSpaceKey.many(context, keys.filter(isKey));
    const accesses = await findAccesses(
      context,
      rows.filter((row) => row !== null).map(({ id }) => id),
    );
    const found = new Map(accesses.map((access) => [access?.space.key, access?.space]));
    return keys.map((key) => found.get(key) ?? null);
  });
}

export async function findSpace(
  context: Context,
  { id, key }: { id?: string | null; key?: string | null },
): Promise<Space | null> {
  if ((id == null) === (key == null)) throw badInput('id', 'or key must be given, and only one of them');
  return id == null
    ? ((await findByKeys(context, [String(key)]))[0] ?? null)
    : findSpaceByPublicId(context, id);
}

/** Makes the resolver of a field of Space that is null unless the caller may read the space. */
export const whenReadable =
  <Args, Result, Info>(
    resolve: (context: Context, spaceId: bigint, args: Args, info: Info) => Promise<Result>,
  ) =>
  async ({ id }: Space, args: Args, context: Context, info: Info): Promise<Result | null> => {
    const access = await findAccess(context, id);
    return access && canReadSpace(await viewerOf(context), access) ? resolve(context, id, args, info) : null;
  };

export type SpaceConnection = Connection<{ cursor: string; node: Space }>;

/** An ordered list of spaces. Each row names a space, and is also a position in the list. */
interface SpaceList<Row> {
  start: Row;
  source: Source<Row>;
  /** The list's own condition, beyond the caller's right to see the space. */
  holds(row: Row, space: Space): boolean;
  cursorOf(row: Row): string;
}

export async function pageOfSpaces<Row extends { id: bigint }>(
  context: Context,
  args: PageArgs,
  list: SpaceList<Row>,
): Promise<SpaceConnection> {
  const size = pageSize(args);
  async function keep(rows: Row[]): Promise<SpaceConnection['edges']> {
    const accesses = await findAccesses(
      context,
      rows.map(({ id }) => id),
    );
    return rows.flatMap((row, at) => {
      const node = accesses[at]?.space;
      return node && list.holds(row, node) ? { cursor: list.cursorOf(row), node } : [];
    });
  }
  const { items, stoppedAt } = await walk(context.budget, { ...list, keep }, size + 1);
  return toConnection(items, size, args, stoppedAt && list.cursorOf(stoppedAt));
}
