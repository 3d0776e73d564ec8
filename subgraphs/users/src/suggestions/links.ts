// The follows that suggestions are made from. Apart from the reader's own follows and followers, only those that anyone may
// list count, so that no suggestion, count or order depends on whom a private account follows.
import type { Queries, Statement } from '@fanline/platform';
import { FOLLOWING } from '../visibility/states.ts';

/** The account at the other end of a follow. Ids are texts here, since a walk reads thousands. */
export interface Link {
  id: string;
  sinceMs: number;
}

export type LinksById = Map<string, Link[]>;

export const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

const readHidden: Statement<{ ids: string | null }> = {
  name: 'read-ids-with-hidden-follows',
  text: `SELECT string_agg(id::text, ',') AS ids FROM users WHERE id = ANY($1::bigint[]) AND (is_private OR suspended OR deleted)`,
};

/** Those of the accounts whose follows not everyone may list. */
export async function hiddenAmong(db: Queries, ids: (string | bigint)[]): Promise<Set<string>> {
  return new Set(ids.length === 0 ? [] : (await db.query(readHidden, `{${ids.join()}}`))[0]?.ids?.split(','));
}

function toLink(text: string): Link {
  const space = text.indexOf(' ');
  return { id: text.slice(0, space), sinceMs: Number(text.slice(space + 1)) };
}

/** Makes a read of up to `limit` links of each account, latest first. */
function defineLatest(table: string, otherId: string) {
  const statement: Statement<{ id: string; links: string }> = {
    name: `read-latest-${table}-of-each`,
    text: `SELECT users.id::text, links FROM users, LATERAL (
        SELECT string_agg(${otherId}::text || ' ' || (date_part('epoch', since) * 1000)::bigint::text, ',') AS links
        FROM (SELECT ${otherId}, since FROM ${table} WHERE user_id = users.id AND state = ${FOLLOWING}
          ORDER BY since DESC, ${otherId} DESC LIMIT $2) AS latest
      ) AS own WHERE users.id = ANY($1::bigint[]) AND links IS NOT NULL`,
  };
  return async (db: Queries, ids: string[], limit: number): Promise<LinksById> => {
    const rows = ids.length === 0 ? [] : await db.query(statement, ids, limit);
    return new Map(rows.map(({ id, links }) => [id, links.split(',').map(toLink)]));
  };
}

export const latestFollows = defineLatest('relationships', 'other_id');
export const latestFollowers = defineLatest('followers', 'follower_id');

/** Where private followers leave a list short, it reads further back, so that they do not even take a public one's place. */
export async function latestPublicFollowers(db: Queries, ids: string[], wanted: number): Promise<LinksById> {
  const found: LinksById = new Map();
  let short = ids;
  for (const limit of [Math.ceil(1.25 * wanted), 10 * wanted]) {
    const read = [...(await latestFollowers(db, short, limit))];
    const hidden = await hiddenAmong(
      db,
      read.flatMap(([, links]) => idsOf(links)),
    );
    short = [];
    for (const [accountId, links] of read) {
      const shown = links.filter(({ id }) => !hidden.has(id)).slice(0, wanted);
      found.set(accountId, shown);
      if (shown.length < wanted && links.length === limit) short.push(accountId);
    }
  }
  return found;
}
