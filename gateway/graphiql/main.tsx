import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { useMemo, useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { CallerBar } from './caller-bar.tsx';
import { recallCaller, rememberCaller, type Caller } from './caller.ts';
import { KeepEarlyTab } from './early-tab.tsx';
import './page.css';
import { forgetStoredHeaders } from './stored-headers.ts';
import type { SocketState } from './subscribe.ts';
import { TABS } from './tabs.ts';
import { transportFor } from './transport.ts';

const WORKERS: Record<string, string> = { json: 'json.worker.js', graphql: 'graphql.worker.js' };

Object.assign(globalThis, {
  MonacoEnvironment: {
    getWorker: (_id: string, label: string): Worker =>
      new Worker(new URL(WORKERS[label] ?? 'editor.worker.js', import.meta.url), { type: 'module' }),
  },
});

/** A phone starts with Variables closed. */
const HAS_ROOM = matchMedia('(width >= 720px)').matches;

function Page(): ReactNode {
  const [caller, setCaller] = useState(recallCaller);
  const [socket, setSocket] = useState<SocketState>('closed');
  const [settled, setSettled] = useState(0);
  const transport = useMemo(
    () => transportFor(caller, { onSocket: setSocket, onSettled: () => setSettled((count) => count + 1) }),
    [caller],
  );

  function pick(next: Caller): void {
    rememberCaller(next);
    setCaller(next);
  }

  // GraphiQL keeps the Headers editor's text in History and in shared collections, so the top bar sets the headers.
  return (
    <GraphiQL
      transport={transport}
      defaultTabs={TABS}
      isHeadersEditorEnabled={false}
      showPersistHeadersSettings={false}
      defaultEditorToolsVisibility={HAS_ROOM}
      brand={<CallerBar caller={caller} onPick={pick} socket={socket} settled={settled} />}
    >
      <KeepEarlyTab />
    </GraphiQL>
  );
}

forgetStoredHeaders();
createRoot(document.getElementById('graphiql') as HTMLElement).render(<Page />);
