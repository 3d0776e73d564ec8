// A timeline is one unbroken window of a reader's newest posts, in a Redis list (layout.lua). It holds every pushed post at or
// above its floor. It ignores kinds, audiences, mutes and suspensions, so a change to one of those needs no event.
// Five things could leave a gap in it, and each has a safeguard:
//   a post is pushed while the timeline is being filled: the fill claims the key before it reads Postgres (fill.ts);
//   the reader follows someone, or many posts are imported: that changes the stamp (stamp.ts);
//   a post is delivered before a new follow is indexed: the timeline is dropped again once it is (fill.ts);
//   Redis goes back to older data: the timeline carries Redis's replication id (layout.lua);
//   pushes do not arrive: no timeline is trusted while delivery is late (lateness.ts).
import { randomUUID } from 'node:crypto';
import { batched, defineScript, oncePer, type Config, type Platform } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import claimLua from './claim.lua';
import dropLua from './drop.lua';
import existLua from './exist.lua';
import finishLua from './finish.lua';
import layoutLua from './layout.lua';
import pushLua from './push.lua';
import readLua from './read.lua';

const ENTRY_BYTES = 16;
const TOKEN_LENGTH = 16;
const CLAIM_MS = 10_000;
const KEYS_PER_CALL = 500;
export const READS_PER_CALL = 50;
// In a cluster, one script may touch one slot. Readers share this many, so a fan-out makes at most this many calls.
const CLUSTER_GROUPS = 251;

type Reply = [stamp: Buffer, floor: Buffer, entries: Buffer] | null;

const scripts = {
  push: defineScript<number>(layoutLua + pushLua),
  drop: defineScript<number>(dropLua),
  exist: defineScript<Buffer[]>(existLua),
};

export type Stores = Pick<Platform, 'config' | 'redis'>;

/** Some entries of a timeline, newest first. */
export interface Window extends Fill {
  stamp: bigint;
}

/** What a fill has read. */
export interface Fill {
  floor: PostKey;
  entries: PostKey[];
}

/** `pack` in SQL. */
export const PACKED = `coalesce(string_agg(int8send(id) || int8send("authorId"), '' ORDER BY id DESC, "authorId" DESC), '')`;

export function pack(keys: PostKey[]): Buffer {
  const bytes = Buffer.allocUnsafe(keys.length * ENTRY_BYTES);
  for (const [index, { id, authorId }] of keys.entries()) {
    bytes.writeBigUInt64BE(id, index * ENTRY_BYTES);
    bytes.writeBigUInt64BE(authorId, index * ENTRY_BYTES + 8);
  }
  return bytes;
}

const entryAt = (bytes: Buffer, offset: number): PostKey => ({
  id: bytes.readBigUInt64BE(offset),
  authorId: bytes.readBigUInt64BE(offset + 8),
});

export function unpack(bytes: Buffer): PostKey[] {
  const keys: PostKey[] = [];
  for (let offset = 0; offset < bytes.length; offset += ENTRY_BYTES) keys.push(entryAt(bytes, offset));
  return keys;
}

const groupOf = (readerId: string): number => Number(readerId.slice(-12)) % CLUSTER_GROUPS;

export const timelineKey = ({ STORE_PREFIX, REDIS_CLUSTER }: Config, readerId: bigint | string): string =>
  REDIS_CLUSTER
    ? `${STORE_PREFIX}:t:{${groupOf(String(readerId))}}${readerId}`
    : `${STORE_PREFIX}:t:${readerId}`;

function keyBatches(config: Config, readerIds: string[]): string[][] {
  const batches: string[][] = [];
  const open = new Map<number, string[]>();
  for (const readerId of readerIds) {
    const group = config.REDIS_CLUSTER ? groupOf(readerId) : 0;
    let batch = open.get(group);
    if (!batch || batch.length === KEYS_PER_CALL) {
      open.set(group, (batch = []));
      batches.push(batch);
    }
    batch.push(timelineKey(config, readerId));
  }
  return batches;
}

type Argument = Buffer | string | number;

/** The calls of one turn of the event loop are one run of the script. In a cluster they lie in different slots, so each goes alone. */
function defineReaderScript<Answer>(
  lua: string,
): (stores: Stores, readerId: bigint, ...args: Argument[]) => Promise<Answer> {
  const script = defineScript<Answer[]>(layoutLua + lua);
  const callsOf = oncePer(({ redis, config }: Stores) =>
    batched<{ key: string; args: Argument[] }, Answer>(config.REDIS_CLUSTER ? 1 : READS_PER_CALL, (calls) =>
      script(
        redis,
        calls.map(({ key }) => key),
        ...calls.flatMap(({ args }) => args),
      ),
    ),
  );
  return (stores, readerId, ...args) => callsOf(stores)({ key: timelineKey(stores.config, readerId), args });
}

const read = defineReaderScript<Reply>(readLua);
const claim = defineReaderScript<number>(claimLua);
const finish = defineReaderScript<number>(finishLua);

/** Null if the timeline is missing, unfinished or from before a restart of Redis. The caller checks the stamp. */
export async function readTimeline(
  platform: Platform,
  readerId: bigint,
  before: PostKey,
  count: number,
  { keepAlive = true } = {},
): Promise<Window | null> {
  const { config } = platform;
  const ttl = keepAlive ? config.TIMELINE_TTL_SECONDS : 0;
  const reply = await read(platform, readerId, pack([before]), count, ttl);
  if (!reply) return null;
  const [stamp, floor, found] = reply;
  return { stamp: BigInt(stamp.toString()), floor: entryAt(floor, 0), entries: unpack(found) };
}

/** The readers who have a timeline in any state. It costs far less than reading each. */
export async function withTimelines({ redis, config }: Stores, readerIds: bigint[]): Promise<bigint[]> {
  const found = await Promise.all(
    keyBatches(config, readerIds.map(String)).map((keys) => scripts.exist(redis, keys)),
  );
  const keys = new Set(found.flat().map(String));
  return readerIds.filter((readerId) => keys.has(timelineKey(config, readerId)));
}

/** Returns how many timelines took the post. */
export async function pushToTimelines(
  { redis, config }: Platform,
  readerIds: string[],
  post: PostKey,
): Promise<number> {
  const entry = pack([post]);
  // Trimming waits for some slack, so that its cost is spread over many pushes.
  const slack = Math.floor(config.TIMELINE_CAP / 32);
  const push = (keys: string[]): Promise<number> =>
    scripts.push(redis, keys, entry, config.TIMELINE_CAP, slack);
  const batches = keyBatches(config, readerIds);
  let written = 0;
  if (config.REDIS_CLUSTER) for (const count of await Promise.all(batches.map(push))) written += count;
  // One call at a time lets reads and small fan-outs on the same server go in between.
  else for (const keys of batches) written += await push(keys);
  return written;
}

export async function dropTimelines({ redis, config }: Stores, readerIds: string[]): Promise<void> {
  await Promise.all(keyBatches(config, readerIds).map((keys) => scripts.drop(redis, keys)));
}

/** Returns the fill token, or null if the timeline is there or somebody else is filling it. */
export async function claimTimeline(stores: Stores, readerId: bigint, stamp: bigint): Promise<string | null> {
  const token = randomUUID().slice(-TOKEN_LENGTH);
  return (await claim(stores, readerId, token, String(stamp), CLAIM_MS)) ? token : null;
}

export const finishTimeline = async (
  platform: Platform,
  readerId: bigint,
  token: string,
  { floor, entries }: Fill,
): Promise<boolean> =>
  (await finish(
    platform,
    readerId,
    token,
    pack([floor]),
    pack(entries),
    platform.config.TIMELINE_TTL_SECONDS,
  )) === 1;
