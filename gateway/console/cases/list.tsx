import { useEffect, useRef, type ReactNode } from 'react';
import { Badge } from '../parts/values.tsx';
import { inWords, nameOf } from './case.ts';
import { ACTIONS } from './decision.ts';
import type { Row } from './use-rows.ts';

export function Outcome({ row: { item, sending, isOvertaken } }: { row: Row }): ReactNode {
  if (sending?.status === 'failed') return <Badge tone="bad">Failed: {sending.summary}</Badge>;
  if (isOvertaken) return <Badge>Closed meanwhile</Badge>;
  if (sending?.status === 'saved') return <Badge tone="good">Saved: {sending.summary}</Badge>;
  if (sending) return <Badge tone="warning">Sending: {sending.summary}</Badge>;
  const [last] = item.decisions;
  return !item.isOpen && last && <Badge>{ACTIONS[last.action].done}</Badge>;
}

const groundsOf = ({ item: { appeal, target, reasons } }: Row): string =>
  [appeal && 'Appeal', target?.moderation.state === 'HELD' && 'Held', inWords(reasons.slice(0, 1))]
    .filter(Boolean)
    .join(' · ');

interface Props {
  rows: Row[];
  at: number;
  onPick: (at: number) => void;
}

export function CaseList({ rows, at, onPick }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  // `scrollIntoView` would move the page too.
  useEffect(() => {
    const row = list.current?.children[at] as HTMLElement | undefined;
    if (row) list.current?.scrollTo({ top: row.offsetTop - list.current.clientHeight / 3 });
  }, [at]);
  return (
    <ol className="rows case-list" aria-label="Cases" ref={list}>
      {rows.map((row, index) => (
        <li key={row.key}>
          <button aria-current={index === at} onClick={() => onPick(index)}>
            <bdi className="strong">{nameOf(row.item)}</bdi>
            <span className="quiet">
              {(row.sending ?? !row.item.isOpen) ? <Outcome row={row} /> : groundsOf(row)}
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
