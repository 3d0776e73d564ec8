import type { ReactNode } from 'react';

/** For `ref`: gives an element the focus when it appears, so that a screen reader reads it and Tab goes on from there. */
export const takeFocus = (element: HTMLElement | null): void => element?.focus();

/** A screen's heading, which is also the page's title. */
export function Title({ children }: { children: string }): ReactNode {
  return (
    <>
      <title>{`${children} · Fanline console`}</title>
      <h1 tabIndex={-1} ref={takeFocus}>
        {children}
      </h1>
    </>
  );
}
