import {
  createContext,
  createElement,
  useCallback,
  useContext,
  useEffect,
  useSyncExternalStore,
} from 'react';
import type { ReactNode } from 'react';
import type { BehaviorSubject } from 'rxjs';
import type { Fanline } from './fanline.ts';

const FanlineContext = createContext<Fanline | undefined>(undefined);

/** It is no `ApolloProvider`, so an Apollo Client that the app has for its own API stays in force below it. */
export function FanlineProvider({
  fanline,
  children,
}: {
  fanline: Fanline;
  children?: ReactNode;
}): ReactNode {
  useEffect(() => {
    const reconnect = (): void => fanline.link.reconnect();
    // React Native has neither event.
    for (const event of ['online', 'offline']) globalThis.addEventListener?.(event, reconnect);
    return () => ['online', 'offline'].forEach((event) => globalThis.removeEventListener?.(event, reconnect));
  }, [fanline]);
  return createElement(FanlineContext.Provider, { value: fanline }, children);
}

export function useFanline(): Fanline {
  const fanline = useContext(FanlineContext);
  if (!fanline) throw new Error("Fanline's hooks need a <FanlineProvider> above them");
  return fanline;
}

export function useValueOf<Value>(subject: BehaviorSubject<Value>): Value {
  const subscribe = useCallback(
    (notify: () => void) => {
      const subscription = subject.subscribe(notify);
      return () => subscription.unsubscribe();
    },
    [subject],
  );
  const read = (): Value => subject.value;
  return useSyncExternalStore(subscribe, read, read);
}

/** False from when the server stops answering until it answers again. */
export const useIsOnline = (): boolean => useValueOf(useFanline().link.isOnline);
