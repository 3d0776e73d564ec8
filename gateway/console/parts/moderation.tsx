// Where a post, an account or a space stands with moderators.
import type { ReactNode } from 'react';
import { linkTo } from '../route.ts';
import { useAnswer, type Answer } from '../use-answer.ts';
import { UserText } from './user-content.tsx';
import { Badge, Time } from './values.tsx';

const STATES = { CLEAR: null, HELD: 'Held', LIMITED: 'Limited', REMOVED: 'Removed', SUSPENDED: 'Suspended' };

export interface Moderated {
  /** A post's include its author's own. */
  labels: string[];
  moderation: {
    state: keyof typeof STATES;
    labels: string[];
    reason: string | null;
    message: string | null;
    until: string | null;
  };
}

export const MODERATED = 'labels moderation { state labels reason message until }';

export const DECIDE = 'mutation ($input: DecisionInput!) { decide(input: $input) { targetId } }';

export const useReasons = (): Answer<string[]> =>
  useAnswer(async (ask) => (await ask<{ reportReasons: string[] }>('{ reportReasons }')).reportReasons);

export const Labels = ({ labels }: { labels: string[] }): ReactNode =>
  labels.map((label) => <Badge key={label}>Label: {label}</Badge>);

export function Standing({ of: { labels, moderation } }: { of: Moderated }): ReactNode {
  const { state, reason, message, until } = moderation;
  if (state === 'CLEAR' && labels.length === 0) return null;
  return (
    <div className="line">
      {state !== 'CLEAR' && (
        <Badge tone={state === 'HELD' || state === 'LIMITED' ? 'warning' : 'bad'}>{STATES[state]}</Badge>
      )}
      <Labels labels={labels} />
      {reason && <span>for {reason}</span>}
      {until && (
        <span>
          until <Time at={until} />
        </span>
      )}
      {message && (
        <blockquote>
          <UserText text={message} />
        </blockquote>
      )}
    </div>
  );
}

export const CaseLink = ({ targetId }: { targetId: string }): ReactNode => (
  <a href={linkTo(`cases/${targetId}`)}>Case</a>
);
