// What a reader has seen. Redis keeps a 4-byte print of each post, so about one unseen post in two million is taken for seen.
import { crc32 } from 'node:zlib';
import {
  badInput,
  DAY_MS,
  defineScript,
  unlessRedisIsDown,
  type Context,
  type Platform,
  type SweepStep,
} from '@fanline/platform';
import { keyText, parsePostId } from '@fanline/posts';
import { requireWriter } from '@fanline/users';
import addLua from './add-seen.lua';
import forgetLua from './forget-seen.lua';
import readLua from './read-seen.lua';

const MOST_AT_ONCE = 100;
const MOST_KEPT = 2000;
const LIFE_MS = 7 * DAY_MS;

const add = defineScript<null>(addLua);
const forget = defineScript<number>(forgetLua);
const read = defineScript<Buffer | null>(readLua);

const keyOf = ({ config }: Platform, readerId: bigint): string[] => [
  `${config.STORE_PREFIX}:seen:${readerId}`,
];

/** How many different posts it has noted. It does not look them up, so the answer says nothing of whether one exists. */
export async function markSeen(context: Context, postIds: string[]): Promise<number> {
  const [{ platform }, { id: readerId }] = [context, await requireWriter(context)];
  if (postIds.length > MOST_AT_ONCE) throw badInput('postIds', `may have at most ${MOST_AT_ONCE} ids`);
  const prints = Uint32Array.from(new Set(postIds), (id) => {
    const key = parsePostId(id);
    if (!key) throw badInput('postIds', 'must be ids of posts');
    return crc32(keyText(key));
  });
  const values = [Buffer.from(prints.buffer), 4 * MOST_KEPT, LIFE_MS];
  const stored = await unlessRedisIsDown(platform, add(platform.redis, keyOf(platform, readerId), ...values));
  return stored === undefined ? 0 : prints.length;
}

/** Tells of a post's `keyText` whether the reader has seen it. */
export async function loadSeen({ platform }: Context, readerId: bigint): Promise<(name: string) => boolean> {
  const bytes = await unlessRedisIsDown(platform, read(platform.redis, keyOf(platform, readerId)));
  if (!bytes) return () => false;
  const prints = new Set(new Uint32Array(Uint8Array.from(bytes).buffer));
  return (name) => prints.has(crc32(name));
}

/** An erasure does not wait for Redis, since the key expires anyway. */
export const eraseSeen: SweepStep = {
  name: 'seen',
  async run(platform, { userId }) {
    await unlessRedisIsDown(platform, forget(platform.redis, keyOf(platform, userId)));
    return null;
  },
};
