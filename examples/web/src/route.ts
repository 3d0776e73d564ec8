import { useSyncExternalStore } from 'react';

export const profilePath = (handle: string): string => `#/@${handle}`;

function onNavigation(notify: () => void): () => void {
  const navigated = (): void => {
    scrollTo(0, 0);
    notify();
  };
  addEventListener('hashchange', navigated);
  return () => removeEventListener('hashchange', navigated);
}

/** The handle whose profile is open, or undefined on the feed. */
export const useOpenHandle = (): string | undefined =>
  useSyncExternalStore(onNavigation, () => /^#\/@(\w+)$/.exec(location.hash)?.[1]);
