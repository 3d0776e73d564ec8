// How a ranking of For you is stored in a scroll.
import type { Scroll } from '@fanline/platform';
import { REASONS, type Pick, type Reason } from './rules.ts';

/** The entry's id, its author and the liker in 8 bytes each, and then the reason. */
const PICK_BYTES = 25;

export function packPicks(picks: Pick[]): Buffer {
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
  return bytes;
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
