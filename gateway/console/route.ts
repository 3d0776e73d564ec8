// The screen is named after the #, as in `#/accounts/ID/followers`, so that Back works and a link can be shared.
import { useSyncExternalStore } from 'react';

export interface Route {
  parts: string[];
  search: URLSearchParams;
}

function onChange(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onChange, () => location.hash);
  const [, path = '', search] = /^#\/([^?]*)\??(.*)/.exec(hash) ?? [];
  return { parts: path.split('/').filter(Boolean), search: new URLSearchParams(search) };
}

export const linkTo = (path: string, search?: Record<string, string>): string =>
  `#/${path}${search ? `?${new URLSearchParams(search)}` : ''}`;
