// A scroll is one ranking, kept in Redis so that its pages neither repeat nor skip while scores move. It holds only ids.
import { randomInt } from 'node:crypto';
import { defineScript, ID_TIME_SHIFT, Refusal, timeOfId, type Platform } from '@fanline/platform';
import keepLua from './keep.lua';
import recallLua from './recall.lua';
import { REASONS, type Pick, type Reason } from './rules.ts';

const LIFE_MS = 30 * 60_000;
/** This bounds what one account can put into Redis, at 250 KB. */
const MOST_SCROLLS = 20;
const PICK_BYTES = 25;

const [keep, recall] = [defineScript<null>(keepLua), defineScript<Buffer | null>(recallLua)];

export interface Scroll {
  id: bigint;
  /** The entry's id, its author and the liker in 8 bytes each, and then the reason. */
  picks: Buffer;
}

const keyOf = ({ config }: Platform, readerId: bigint): string[] => [
  `${config.STORE_PREFIX}:for-you:${readerId}`,
];
const fieldOf = (id: bigint): string => String(id).padStart(19, '0');

/** Its id is its time and a random part. That is unique among one reader's scrolls, and needs no write to Postgres. */
export function newScroll(picks: Pick[]): Scroll {
  const id = (BigInt(Date.now()) << ID_TIME_SHIFT) | BigInt(randomInt(2 ** Number(ID_TIME_SHIFT)));
  const bytes = Buffer.alloc(picks.length * PICK_BYTES);
  // A Buffer's own methods for a bigint cost ten times as much.
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (const [index, pick] of picks.entries()) {
    const at = index * PICK_BYTES;
    view.setBigInt64(at, pick.id);
    view.setBigInt64(at + 8, pick.authorId);
    view.setBigInt64(at + 16, pick.likerId);
    view.setUint8(at + 24, REASONS.indexOf(pick.reason));
  }
  return { id, picks: bytes };
}

/** `place` counts from 1. */
export type PlacedPick = Pick & { place: number };

export function picksAfter({ picks }: Scroll, place: number, limit: number): PlacedPick[] {
  const length = Math.min(limit, picks.length / PICK_BYTES - place);
  return Array.from({ length }, (_pick, index) => {
    const at = (place + index) * PICK_BYTES;
    return {
      id: picks.readBigInt64BE(at),
      authorId: picks.readBigInt64BE(at + 8),
      likerId: picks.readBigInt64BE(at + 16),
      reason: REASONS[picks.readUInt8(at + 24)] as Reason,
      place: place + index + 1,
    };
  });
}

export function keepScroll(platform: Platform, readerId: bigint, { id, picks }: Scroll): Promise<unknown> {
  const oldest = BigInt(Date.now() - LIFE_MS) << ID_TIME_SHIFT;
  return keep(
    platform.redis,
    keyOf(platform, readerId),
    fieldOf(id),
    picks,
    fieldOf(oldest),
    MOST_SCROLLS,
    LIFE_MS,
  );
}

export async function recallScroll(platform: Platform, readerId: bigint, id: bigint): Promise<Scroll> {
  const isAlive = timeOfId(id).getTime() > Date.now() - LIFE_MS;
  const picks = isAlive ? await recall(platform.redis, keyOf(platform, readerId), fieldOf(id)) : null;
  if (!picks) throw new Refusal('EXPIRED_CURSOR', 'This ranking has expired; ask for the first page again');
  return { id, picks };
}
