import { useEffect, useState } from 'react';
import { useAsk } from '../session.ts';
import { readCase, type Case } from './case.ts';
import { isOnItsWay, useSendings, wasDecidedHere, type Sending } from './sending.ts';

/** A case that is only passed on the way to another is not read again. */
const SETTLE_MS = 100;

/** A case in its place. It keeps that place whatever happens to it, so nothing moves under a key or the pointer. */
export interface Row {
  /** A case that is opened again is another row. */
  key: string;
  item: Case;
  sending?: Sending;
  /** It was open when it was listed, and someone else has closed it since. */
  isOvertaken: boolean;
}

/** A page may be minutes old, so the case at `at` is read again when it comes into view, and after its decision. */
export function useRows(listed: Case[], at: number): Row[] {
  const ask = useAsk();
  const sendings = new Map(useSendings().map((sending) => [sending.key, sending]));
  const [fresh, setFresh] = useState<Record<string, Case>>({});
  const rows = listed.map((first): Row => {
    const key = `${first.targetId} ${first.since}`;
    const [item, sending] = [fresh[key] ?? first, sendings.get(key)];
    const isOwn = isOnItsWay(sending) || wasDecidedHere(key);
    return { key, item, sending, isOvertaken: first.isOpen && !item.isOpen && !isOwn };
  });

  const [key, targetId, status] = [rows[at]?.key, rows[at]?.item.targetId, rows[at]?.sending?.status];
  useEffect(() => {
    if (!key || !targetId) return undefined;
    let isCurrent = true;
    // A failure can pass here, since the case is read once more before any decision is written.
    const timer = setTimeout(
      () =>
        void readCase(ask, targetId).then(
          (item) => isCurrent && item && setFresh((before) => ({ ...before, [key]: item })),
          () => {},
        ),
      SETTLE_MS,
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [ask, key, targetId, status]);

  return rows;
}

export const needsDecision = ({ item, sending }: Row): boolean =>
  item.isOpen && (!sending || sending.status === 'failed');
