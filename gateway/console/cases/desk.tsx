// One case at a time, with the keys that decide it and move to another.
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { Tone } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { useAsk } from '../session.ts';
import { nameOf, stampOf, type Action, type Case } from './case.ts';
import { actionsFor, draftFor, obstacleTo, summaryOf, writeDecision, type Draft } from './decision.ts';
import { Evidence } from './evidence.tsx';
import { DecisionForm, KeyButton } from './form.tsx';
import { useKeys } from './keys.ts';
import { CaseList, Outcome } from './list.tsx';
import { isOnItsWay, sendAllNow, sendSoon, takeBack, useSendings, WAIT_SECONDS } from './sending.ts';
import { needsDecision, useRows, type Row } from './use-rows.ts';

/** The next page is read when so few cases are left. */
const AHEAD = 10;

const HINT = `A decision is sent after ${WAIT_SECONDS} seconds. Until then you can undo it.`;

interface Props {
  cases: Case[];
  reasons: string[];
  /** Left out for one case by itself. */
  queue?: {
    hasMore: boolean;
    endCursor: string | null;
    readMore: () => void;
    keepPlace: (at: number) => void;
    /** What stands after the last case, given how many have been passed over. */
    end: (undecided: number) => ReactNode;
  };
}

export function Desk({ cases, reasons, queue }: Props): ReactNode {
  const ask = useAsk();
  const [at, setAt] = useState(0);
  const [drafts, setDrafts] = useState<Record<string, Partial<Draft> | undefined>>({});
  const [said, setSaid] = useState<{ words: string; tone?: Tone }>({ words: HINT });
  const say = (words: string, tone?: Tone): void => setSaid({ words, tone });
  const rows = useRows(cases, at);
  const row = rows[at];
  const { onKeyDown, hasBeenSeen } = useKeys(row ? row.key + stampOf(row.item) : '', (key) =>
    say(`${key} does nothing here.`, 'bad'),
  );

  const heading = useRef<HTMLHeadingElement>(null);
  const focusCase = (): void => heading.current?.focus();
  useLayoutEffect(() => {
    scrollTo(0, 0);
    focusCase();
  }, [row?.key]);
  useEffect(() => sendAllNow, []);
  const readMore = useEffectEvent(() => queue?.readMore());
  useEffect(() => {
    if (at + AHEAD >= cases.length) readMore();
  }, [at, queue?.endCursor]);

  const moveTo = (index: number): void => setAt(Math.max(0, Math.min(index, rows.length)));
  function browseTo(index: number): void {
    moveTo(index);
    say(HINT);
  }
  const setDraft = (key: string, draft?: Partial<Draft>): void => setDrafts({ ...drafts, [key]: draft });
  const changesTo = ({ key, sending }: Row): Partial<Draft> | undefined =>
    drafts[key] ?? (sending?.status === 'failed' ? sending.draft : undefined);
  const draftOf = (each: Row): Draft => draftFor(each.item, reasons, changesTo(each));

  function decide(current: Row, action: Action): void {
    const [{ key, item }, draft] = [current, draftOf(current)];
    const obstacle = hasBeenSeen()
      ? obstacleTo(item, action, draft)
      : 'Too soon: this case has only just appeared.';
    if (obstacle) return say(obstacle, 'bad');
    const [name, summary] = [nameOf(item), summaryOf(item, action, draft)];
    const write = (): Promise<void> => writeDecision(ask, item, action, draft);
    sendSoon({ key, targetId: item.targetId, name, summary, draft, write });
    setDraft(key);
    say(`${summary}: ${name}.`, 'good');
    const next = rows.findIndex((each, index) => index > at && needsDecision(each));
    if (queue && cases[at]?.isOpen) moveTo(next < 0 ? rows.length : next);
    focusCase();
  }

  const slip = useSendings().findLast(({ status }) => status === 'waiting');
  function undo(): void {
    if (!slip) return say('Nothing waits to be sent. Go back to the case, and decide it again.', 'bad');
    takeBack(slip);
    setDraft(slip.key, slip.draft);
    say(`Taken back. ${slip.name} is as it was.`);
    moveTo(rows.findIndex(({ key }) => key === slip.key));
    focusCase();
  }

  const actions = row && !row.isOvertaken && !isOnItsWay(row.sending) ? actionsFor(row.item) : [];
  return (
    <div
      className="desk"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onClickCapture={({ target }) => (target as Element).closest('a') && queue?.keepPlace(at)}
    >
      <article className="card stack" aria-labelledby="case">
        <div className="line">
          <h2
            id="case"
            key={row?.key}
            tabIndex={-1}
            ref={heading}
            aria-describedby={row && 'grounds versions'}
          >
            <bdi>{row ? nameOf(row.item) : queue?.hasMore ? 'More cases are coming' : 'No more cases'}</bdi>
          </h2>
          {row && <Outcome row={row} />}
          {row && queue && (
            <span className="quiet end">
              {at + 1} of {rows.length}
              {queue.hasMore && '+'}
            </span>
          )}
        </div>
        {row?.isOvertaken && (
          <p role="alert" className="notice" data-tone="warning">
            This case has been closed meanwhile.{' '}
            {queue ? (
              <a href={linkTo(`cases/${row.item.targetId}`)}>Open it to decide otherwise.</a>
            ) : (
              'Refresh to decide otherwise.'
            )}
          </p>
        )}
        {row ? <Evidence key={row.key} item={row.item} /> : queue?.end(rows.filter(needsDecision).length)}
      </article>
      <section className="card stack decision" aria-label="Decision">
        <div className="moves">
          {queue && (
            <>
              <KeyButton shortcut="K" isOff={at === 0} onClick={() => browseTo(at - 1)}>
                Back
              </KeyButton>
              <KeyButton shortcut="J" isOff={!row} onClick={() => browseTo(at + 1)}>
                Next
              </KeyButton>
            </>
          )}
          <KeyButton shortcut="Z" isOff={!slip} onClick={undo}>
            Undo
          </KeyButton>
        </div>
        <p role="status" data-tone={said.tone}>
          {said.words}
        </p>
        {row && actions.length > 0 && (
          <DecisionForm
            item={row.item}
            actions={actions}
            reasons={reasons}
            draft={draftOf(row)}
            onChange={(change, words) => {
              setDraft(row.key, { ...changesTo(row), ...change });
              if (words) say(words);
            }}
            onDecide={(action) => decide(row, action)}
            onLeaveField={focusCase}
          />
        )}
      </section>
      {queue && rows.length > 0 && <CaseList rows={rows} at={at} onPick={browseTo} />}
    </div>
  );
}
