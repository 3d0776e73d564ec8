// A scroll is one ranking of a list, kept in Redis so that its pages neither repeat nor skip while scores move. It holds only ids.
import { randomInt } from 'node:crypto';
import { Refusal } from '../errors/errors.ts';
import type { Platform } from '../platform.ts';
import { ID_TIME_SHIFT, timeOfId } from '../postgres/ids.ts';
import { defineScript, unlessRedisIsDown } from '../stores/redis.ts';
import keepLua from './keep-scroll.lua';
import recallLua from './recall-scroll.lua';

const LIFE_MS = 30 * 60_000;
/** This bounds what one reader's list can put into Redis. */
const MOST_SCROLLS = 20;
/** Readers who share a list share a scroll too while its ranking is the same, and for a few seconds if the list has many. */
const [SAME_RANKING_MS, CROWDED_MS] = [5 * 60_000, 10_000];

const keep = defineScript<[id: Buffer, picks: Buffer] | null>(keepLua);
const recall = defineScript<Buffer | null>(recallLua);

export interface Scroll {
  id: bigint;
  picks: Buffer;
}

const keyOf = ({ config }: Platform, list: string): string[] => [`${config.STORE_PREFIX}:${list}`];
const fieldOf = (id: bigint): string => String(id).padStart(19, '0');
const idFrom = (agoMs: number): bigint => BigInt(Date.now() - agoMs) << ID_TIME_SHIFT;

/** With Redis down the scroll still serves its first page, and its cursors are refused later. */
export async function startScroll(
  platform: Platform,
  list: string,
  picks: Buffer,
  { isShared = false } = {},
): Promise<Scroll> {
  // Its time and a random part are unique among one list's scrolls, and need no write to Postgres.
  const id = idFrom(0) | BigInt(randomInt(2 ** Number(ID_TIME_SHIFT)));
  const most = MOST_SCROLLS + (isShared ? LIFE_MS / CROWDED_MS : 0);
  const sharing = isShared
    ? [fieldOf(idFrom(SAME_RANKING_MS)), fieldOf(idFrom(CROWDED_MS)), MOST_SCROLLS]
    : [];
  const values = [fieldOf(id), picks, fieldOf(idFrom(LIFE_MS)), most, LIFE_MS, ...sharing];
  const earlier = await unlessRedisIsDown(platform, keep(platform.redis, keyOf(platform, list), ...values));
  return earlier ? { id: BigInt(String(earlier[0])), picks: earlier[1] } : { id, picks };
}

export async function recallScroll(platform: Platform, list: string, id: bigint): Promise<Scroll> {
  const isAlive = timeOfId(id).getTime() > Date.now() - LIFE_MS;
  const picks = isAlive ? await recall(platform.redis, keyOf(platform, list), fieldOf(id)) : null;
  if (!picks) throw new Refusal('EXPIRED_CURSOR', 'This ranking has expired; ask for the first page again');
  return { id, picks };
}
