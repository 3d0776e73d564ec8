// A list that stops short goes on from the last row that it looked at, which the caller may not be allowed to see. So that
// cursor is encrypted. It opens only in the list that gave it, since another list would show what lies next to the row.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { GraphQLFieldResolver } from 'graphql';
import type { Statement } from '../postgres/statement.ts';
import { isUpgradeFinished } from '../postgres/upgrade.ts';
import { perRequest, type Context } from './context.ts';
import { badCursor, type Connection, type PageArgs } from './paging.ts';

/** No plain cursor starts with this. */
const MARK = '~';
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
/** A cursor may hold a name, so its length is hidden too. */
const PADDED_TO = 256;

const readKey: Statement<{ key: string }> = {
  name: 'read-cursor-key',
  text: `SELECT encode(key, 'hex') AS key FROM secret_keys WHERE name = 'cursors'`,
};

const keyOf = perRequest(async ({ platform }): Promise<Buffer> =>
  Buffer.from(String((await platform.db.lookUp(readKey))[0]?.key), 'hex'),
);

function seal(key: Buffer, list: Buffer, cursor: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(list);
  const body = [
    cipher.update(cursor.padEnd(Math.ceil(cursor.length / PADDED_TO) * PADDED_TO)),
    cipher.final(),
  ];
  return MARK + Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64url');
}

function open(key: Buffer, list: Buffer, sealed: string, field?: string): string {
  const bytes = Buffer.from(sealed.slice(MARK.length), 'base64url');
  try {
    const cipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    cipher.setAAD(list).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), cipher.final()])
      .toString()
      .trimEnd();
  } catch {
    throw badCursor(field);
  }
}

/** It may be sent back to the previous release, which cannot open a sealed cursor. */
export const sealCursor = async (context: Context, list: Buffer, cursor: string): Promise<string> =>
  (await isUpgradeFinished(context.platform)) ? seal(await keyOf(context), list, cursor) : cursor;

/** A plain cursor is given back as it is. */
export const openCursor = async (
  context: Context,
  list: Buffer,
  cursor: string,
  field?: string,
): Promise<string> => (cursor.startsWith(MARK) ? open(await keyOf(context), list, cursor, field) : cursor);

type Owner = { id?: bigint; authorId?: bigint } | null | undefined;
type ListResolver = GraphQLFieldResolver<Owner, Context, PageArgs, Promise<Connection<unknown> | null>>;

/** Names one list: its field, the object that has it, and the arguments that choose its rows. */
function nameOf(field: string, owner: Owner, { first: _first, after: _after, ...choice }: PageArgs): Buffer {
  const chosen = Object.entries(choice).filter(([, value]) => value != null);
  return Buffer.from(
    [field, owner?.id, owner?.authorId, ...chosen.map((pair) => JSON.stringify(pair)).toSorted()].join(),
  );
}

/** Wraps the resolver of a paged list, so that the list itself deals only in plain cursors. With one, it gets a budget of its own. */
export function sealingCursors(field: string, resolver: unknown): ListResolver {
  return async (owner, args, context, info) => {
    const plainArgs = args.after?.startsWith(MARK)
      ? { ...args, after: await openCursor(context, nameOf(field, owner, args), args.after) }
      : args;
    const aimed = args.after == null ? context : { ...context, budget: context.budget.forOneList() };
    const page = await (resolver as ListResolver)(owner, plainArgs, aimed, info);
    if (!page?.pageInfo.stoppedAt) return page;
    const endCursor = await sealCursor(context, nameOf(field, owner, args), page.pageInfo.stoppedAt);
    return { ...page, pageInfo: { ...page.pageInfo, endCursor } };
  };
}
