import type { ReactNode } from 'react';
import { linkTo } from '../route.ts';
import { closeNotice, useSendings, type Sending } from './sending.ts';

function close(sending: Sending): void {
  closeNotice(sending);
  (document.getElementById('case') ?? document.querySelector('h1'))?.focus();
}

/** The decisions that have failed. It lies over every screen, so that it moves no button under the pointer. */
export function Failures(): ReactNode {
  const failed = useSendings().filter(({ problem }) => problem);
  if (failed.length === 0) return null;
  return (
    <aside className="failures stack" aria-label="Failed decisions">
      {failed.map((sending) => (
        <div key={sending.key} className="notice" data-tone="bad">
          <p role="alert">
            <a href={linkTo(`cases/${sending.targetId}`)}>
              <bdi>{sending.name}</bdi>
            </a>
            : “{sending.summary}” failed. {sending.problem}
          </p>
          <button onClick={() => close(sending)}>Close</button>
        </div>
      ))}
    </aside>
  );
}
