// Decisions on their way to the server. Each waits a moment, so that a slip can be taken back before anyone is told of it.
// They outlive the screen and the session, so that no failure goes untold.
import { useSyncExternalStore } from 'react';
import type { Draft } from './decision.ts';

export const WAIT_SECONDS = 5;

export interface Sending {
  /** Of the case's row. */
  key: string;
  targetId: string;
  name: string;
  summary: string;
  draft: Draft;
  write: () => Promise<void>;
  status: 'waiting' | 'sending' | 'saved' | 'failed';
  /** Set until the moderator has closed the notice of a failure. */
  problem?: string;
}

/** Oldest first, with at most one for each key. */
let all: Sending[] = [];
let lastWrite = Promise.resolve();
const everSaved = new Set<string>();
const listeners = new Set<() => void>();

function replace(key: string, next?: Sending): void {
  all = [...all.filter((each) => each.key !== key), ...(next ? [next] : [])];
  for (const notify of listeners) notify();
}

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

export const useSendings = (): Sending[] => useSyncExternalStore(subscribe, () => all);

export const isOnItsWay = (sending?: Sending): boolean =>
  sending?.status === 'waiting' || sending?.status === 'sending';

/** It stays true when a later decision about the row fails or is taken back. */
export const wasDecidedHere = (key: string): boolean => everSaved.has(key);

/** One at a time, so that each decision is checked against those before it. */
function send(sending: Sending): void {
  if (sending.status !== 'waiting' || !all.includes(sending)) return;
  replace(sending.key, { ...sending, status: 'sending' });
  lastWrite = lastWrite.then(sending.write).then(
    () => {
      everSaved.add(sending.key);
      replace(sending.key, { ...sending, status: 'saved' });
    },
    ({ message }: Error) => replace(sending.key, { ...sending, status: 'failed', problem: message }),
  );
}

export function sendSoon(decision: Omit<Sending, 'status'>): void {
  const sending: Sending = { ...decision, status: 'waiting' };
  replace(sending.key, sending);
  setTimeout(() => send(sending), WAIT_SECONDS * 1000);
}

export const sendAllNow = (): void => all.forEach(send);

export const takeBack = ({ key }: Sending): void => replace(key);

export const closeNotice = (sending: Sending): void =>
  replace(sending.key, { ...sending, problem: undefined });

document.addEventListener('visibilitychange', sendAllNow);
addEventListener('beforeunload', (event) => {
  if (all.some(isOnItsWay)) event.preventDefault();
  sendAllNow();
});
