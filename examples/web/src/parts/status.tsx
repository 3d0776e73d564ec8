import { problemOf } from 'fanline/react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';

const SENTENCES: Record<string, string> = {
  NO_ANSWER: 'The server did not answer. It is safe to try again.',
  UNAVAILABLE: 'The server is busy. It is safe to try again.',
  EXPIRED_CURSOR: 'These picks are out of date.',
};

export function sentenceOf(error: unknown): string {
  const { code, message } = problemOf(error);
  // A refusal starts with the name of its argument, such as `displayName`.
  const words = message.replace(/^[a-z]+[A-Z]\w*/, (name) => name.replace(/[A-Z]/g, ' $&').toLowerCase());
  return SENTENCES[code] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

export const Loading = (): ReactNode => (
  <div className="note" role="status">
    <span className="spinner" />
    <span className="unseen">Loading</span>
  </div>
);

export const Failure = ({ error, retry }: { error: unknown; retry: () => Promise<unknown> }): ReactNode => (
  <div className="note">
    <p className="problem" role="alert">
      {sentenceOf(error)}
    </p>
    <Button onClick={() => void retry().catch(() => {})}>Try again</Button>
  </div>
);

/** What a screen shows while its query has no data. */
export const Pending = ({
  query,
}: {
  query: { error?: unknown; refetch: () => Promise<unknown> };
}): ReactNode => (query.error ? <Failure error={query.error} retry={() => query.refetch()} /> : <Loading />);
