import { useLayoutEffect, useRef, type KeyboardEvent } from 'react';

/** Nobody reads a case faster, so an earlier press was meant for what stood there before. */
const LEAST_LOOK_MS = 400;

const MOVES = ['J', 'K'];
const TEXT_FIELD = 'input:not([type="radio"])';

interface Keys {
  /** Works the control that has the key in its `aria-keyshortcuts`. Only a move repeats while its key is held. */
  onKeyDown: (event: KeyboardEvent) => void;
  /** Whether `shown` has been on the screen for long enough. Asking too soon starts the wait again. */
  hasBeenSeen: () => boolean;
}

export function useKeys(shown: string, onUnknown: (key: string) => void): Keys {
  const since = useRef(0);
  useLayoutEffect(() => {
    since.current = performance.now();
  }, [shown]);

  function hasBeenSeen(): boolean {
    if (performance.now() - since.current >= LEAST_LOOK_MS) return true;
    since.current = performance.now();
    return false;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const key = event.key.toUpperCase();
    if (!/^[A-Z\d]$/.test(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target as Element).matches(TEXT_FIELD)) return;
    // So a sentence that is typed outside its field does not decide case after case.
    hasBeenSeen();
    const control = event.currentTarget.querySelector<HTMLElement>(
      `[aria-keyshortcuts="${CSS.escape(key)}"]`,
    );
    if (!control) return onUnknown(key);
    event.preventDefault();
    if (event.repeat && !MOVES.includes(key)) return;
    if (control.matches(TEXT_FIELD)) control.focus();
    else control.click();
  }

  return { onKeyDown, hasBeenSeen };
}
