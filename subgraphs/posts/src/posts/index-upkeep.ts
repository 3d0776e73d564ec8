// The sweeps and the audit of an index whose rows follow from each post and its author.
import { isDeepStrictEqual } from 'node:util';
import { byKeys, isPending, MAX_ID, toColumns } from '@fanline/platform';
import type {
  Audit,
  Config,
  Difference,
  EventKind,
  Platform,
  Statement,
  Subscriber,
  SweepStep,
} from '@fanline/platform';
import { accountDeleted, privacyChanged } from '@fanline/users';
import { keyInText, keyText, publicPostId, type PostKey } from '../hydration/key.ts';
import type { PostChange } from './events.ts';

interface PostIndex<Drift extends PostKey> {
  /** Names its steps, which are stored, and its differences. */
  name: string;
  /** It has an index on `author_id, post_id`. */
  table: string;
  /** A condition that every post with a row in the index meets. */
  mayBeIndexed: string;
  /** The event of its first fill. */
  installed: EventKind;
  /** What follows each change of a post. */
  subscriber: Subscriber<PostChange>;
  /** How many posts `sync` takes. */
  postsAtOnce(config: Config): number;
  /** The posts whose rows in the index are wrong. */
  findDrift(platform: Platform, keys: PostKey[]): Promise<Drift[]>;
  sync(platform: Platform, keys: PostKey[]): Promise<void>;
  describe(drift: Drift): string;
}

/** Going through the posts finds what the index lacks, and going through the index finds what it has too much. */
type Side = 'posts' | 'index';

interface Upkeep {
  ofEveryone(side: Side): SweepStep;
  /** Of the event's account. */
  ofAccount(side: Side): SweepStep;
  audit: Audit;
}

/** The first and the last. */
type Authors = [bigint, bigint];

/** The audit mends one post at a time, so its steps can be longer than a sweep's. */
const AUDIT_STEP = 2000;

type Scanned = PostKey & { isOfInterest: boolean; isLast: boolean };

/**
 * It takes the key to go on after, the last author, and how many rows to look at. Of those it gives the ones of interest,
 * and the last one if there were that many.
 */
const defineScan = (name: string, table: string, id: string, isOfInterest: string): Statement<Scanned> => ({
  name: `scan-${table}-for-${name}`,
  text: `SELECT * FROM (SELECT *, row_number() OVER (ORDER BY "authorId", id) = $4 AS "isLast" FROM (
      SELECT ${id} AS id, author_id AS "authorId", ${isOfInterest} AS "isOfInterest" FROM ${table}
      WHERE (author_id, ${id}) > ($1, $2) AND author_id <= $3 ORDER BY author_id, ${id} LIMIT $4) AS step
    ) AS numbered WHERE "isOfInterest" OR "isLast"`,
});

export function defineIndexUpkeep<Drift extends PostKey>(index: PostIndex<Drift>): Upkeep {
  const { name } = index;
  const scans = {
    posts: defineScan(name, 'posts', 'id', index.mayBeIndexed),
    index: defineScan(name, index.table, 'post_id', 'true'),
  };

  /** The next posts of the authors, and where to go on. */
  async function scan(
    { db }: Platform,
    side: Side,
    [first, last]: Authors,
    after: string | null,
    size: number,
  ): Promise<{ keys: PostKey[]; next: string | null }> {
    const from = after === null ? { authorId: first, id: -1n } : keyInText(after);
    const rows = await db.query(scans[side], from.authorId, from.id, last, size);
    const keys = new Map(rows.filter((row) => row.isOfInterest).map((row) => [keyText(row), row]));
    const end = rows.find((row) => row.isLast);
    return { keys: [...keys.values()], next: end ? keyText(end) : null };
  }

  const syncStep = (side: Side, authors: (userId: bigint) => Authors): SweepStep => ({
    name: `${name}-of-${side}`,
    async run(platform, { userId }, after) {
      const { keys, next } = await scan(
        platform,
        side,
        authors(userId),
        after,
        index.postsAtOnce(platform.config),
      );
      await index.sync(platform, keys);
      return next;
    },
  });

  const readCovered = byKeys<PostKey>(
    `read-posts-for-${name}`,
    'author_id AS "authorId", id',
    'posts',
    { author_id: 'bigint', id: 'bigint' },
    `AND ${index.mayBeIndexed} OFFSET 0`,
  );

  /** The keys that the side of the posts does not give, so that the audit works on no text twice. */
  async function uncovered({ db }: Platform, keys: PostKey[]): Promise<PostKey[]> {
    if (keys.length === 0) return [];
    const rows = await db.lookUp(readCovered, ...toColumns(keys.map(({ authorId, id }) => [authorId, id])));
    const covered = new Set(rows.map(keyText));
    return keys.filter((key) => !covered.has(keyText(key)));
  }

  async function check(platform: Platform, keys: PostKey[], repair: boolean): Promise<Difference[]> {
    const { db } = platform;
    const differences: Difference[] = [];
    for (const drift of await index.findDrift(platform, keys)) {
      const { id, authorId } = drift;
      if (await isPending(db, index.subscriber.kinds, authorId, { post: String(id) })) continue;
      if (await isPending(db, [accountDeleted, privacyChanged], authorId, {})) continue;
      // The post's event may have been finished since the first look, or the post edited again.
      if (!isDeepStrictEqual(await index.findDrift(platform, [drift]), [drift])) continue;
      if (repair) await index.sync(platform, [drift]);
      differences.push({
        kind: name,
        userId: authorId,
        detail: `${publicPostId(drift)} ${index.describe(drift)}`,
      });
    }
    return differences;
  }

  return {
    ofEveryone: (side) => syncStep(side, () => [0n, MAX_ID]),
    ofAccount: (side) => syncStep(side, (userId) => [userId, userId]),
    async audit(platform, userIds, repair) {
      if (await isPending(platform.db, [index.installed], 0n, {})) return [];
      const authors: Authors = [userIds[0] ?? 0n, userIds.at(-1) ?? 0n];
      const differences = new Map<string, Difference>();
      for (const side of ['posts', 'index'] as const) {
        let after: string | null = null;
        do {
          const { keys, next } = await scan(platform, side, authors, after, AUDIT_STEP);
          const unchecked = side === 'posts' ? keys : await uncovered(platform, keys);
          for (const found of await check(platform, unchecked, repair)) differences.set(found.detail, found);
          after = next;
        } while (after !== null);
      }
      return [...differences.values()];
    },
  };
}
