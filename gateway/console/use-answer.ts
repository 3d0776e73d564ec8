import { useEffect, useEffectEvent, useState } from 'react';
import type { Ask } from './api.ts';
import { useAsk } from './session.ts';

export interface Answer<Data> {
  /** The latest that was read. It stays when a later read fails. */
  data?: Data;
  readAt?: Date;
  problem?: string;
  reload: () => void;
}

/**
 * Reads once, and with `everyMs` again and again while the page is in view. A component that is to read something else
 * needs a new `key`.
 */
export function useAnswer<Data>(read: (ask: Ask) => Promise<Data>, everyMs?: number): Answer<Data> {
  const ask = useAsk();
  const [state, setState] = useState<Omit<Answer<Data>, 'reload'>>({});
  const [reloads, setReloads] = useState(0);
  const refresh = useEffectEvent(async (signal: AbortSignal): Promise<void> => {
    const next = await read(ask).then(
      (data) => ({ data, readAt: new Date(), problem: undefined }),
      (failure: Error) => ({ problem: failure.message }),
    );
    if (!signal.aborted) setState((before) => ({ ...before, ...next }));
  });

  useEffect(() => {
    const ending = new AbortController();
    void refresh(ending.signal);
    return () => ending.abort();
  }, [reloads]);

  // Each wait starts when a read has ended, so a slow server gets no pile of requests.
  useEffect(() => {
    if (!everyMs || !(state.readAt ?? state.problem)) return undefined;
    const ending = new AbortController();
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      void refresh(ending.signal);
    }, everyMs);
    return () => {
      ending.abort();
      clearInterval(timer);
    };
  }, [everyMs, state]);

  return { ...state, reload: () => setReloads((count) => count + 1) };
}
