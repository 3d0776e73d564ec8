import { createContext, use, useEffect, useState, type ReactNode } from 'react';
import { sentenceOf } from '../parts/status.tsx';

const SHOWN_MS = 6000;

interface Toast {
  text: string;
  isFailure?: boolean;
}

const ShowToast = createContext<(toast: Toast) => void>(() => {});

export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toast, setToast] = useState<Toast>();
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <ShowToast value={setToast}>
      {children}
      <div className="toasts" role="status">
        {toast && <p className={toast.isFailure ? 'failed' : undefined}>{toast.text}</p>}
      </div>
    </ShowToast>
  );
}

export function useAnnounce(): (text: string) => void {
  const show = use(ShowToast);
  return (text) => show({ text });
}

/** Tells how an action ends. The row that began it may be gone by then. */
export function useReport(): (action: Promise<unknown>, whenDone?: string) => void {
  const show = use(ShowToast);
  return (action, whenDone) =>
    void action.then(
      () => whenDone && show({ text: whenDone }),
      (error: unknown) => show({ text: sentenceOf(error), isFailure: true }),
    );
}
