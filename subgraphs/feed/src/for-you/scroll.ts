// How a ranking of For you is stored in a scroll.
import type { Scroll } from '@fanline/platform';
import type { Pick, Reason } from './rules.ts';

/** The entry's id, its author and the liker in 8 bytes each, and then the reason. */
const PICK_BYTES = 25;

/** The last byte is a place in this list. LIKED_BY_SIMILAR is POPULAR with the liker 1, which release 2 can read too. */
const REASONS: Reason[] = ['FOLLOWED', 'LIKED_BY_FOLLOWED', 'POPULAR'];

export function packPicks(picks: Pick[]): Buffer {
  const bytes = Buffer.alloc(picks.length * PICK_BYTES);
  // A Buffer's own methods for a bigint cost ten times as much.
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (const [index, pick] of picks.entries()) {
    const at = index * PICK_BYTES;
    view.setBigInt64(at, pick.id);
    view.setBigInt64(at + 8, pick.authorId);
    const isSimilar = pick.reason === 'LIKED_BY_SIMILAR';
    view.setBigInt64(at + 16, isSimilar ? 1n : pick.likerId);
    view.setUint8(at + 24, REASONS.indexOf(isSimilar ? 'POPULAR' : pick.reason));
  }
  return bytes;
}

/** `place` counts from 1. */
export type PlacedPick = Pick & { place: number };

export function picksAfter({ picks }: Scroll, place: number, limit: number): PlacedPick[] {
  const length = Math.min(limit, picks.length / PICK_BYTES - place);
  return Array.from({ length }, (_pick, index) => {
    const at = (place + index) * PICK_BYTES;
    const [likerId, reason] = [picks.readBigInt64BE(at + 16), REASONS[picks.readUInt8(at + 24)] as Reason];
    return {
      id: picks.readBigInt64BE(at),
      authorId: picks.readBigInt64BE(at + 8),
      likerId,
      reason: reason === 'POPULAR' && likerId === 1n ? 'LIKED_BY_SIMILAR' : reason,
      place: place + index + 1,
    };
  });
}
