import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import type { Page } from './fragments.ts';
import { Problem } from './problem.tsx';

export type LoadAfter = (after: string) => Promise<unknown>;

function NextPage({ load }: { load: () => Promise<unknown> }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [error, setError] = useState<Error>();
  const start = (): void => void load().catch(setError);
  const onNear = useEffectEvent(start);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        onNear();
      },
      { rootMargin: '600px' },
    );
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, []);

  return (
    <div className="note">
      <Problem error={error} />
      <button ref={button} onClick={start}>
        Show more
      </button>
    </div>
  );
}

/** Loads the next page once, as the end of a list scrolls near. The button is for trying again. */
export function More({ page, loadAfter }: { page: Page<unknown>; loadAfter: LoadAfter }): ReactNode {
  const { hasNextPage, endCursor } = page.pageInfo;
  return hasNextPage && endCursor && <NextPage key={endCursor} load={() => loadAfter(endCursor)} />;
}
