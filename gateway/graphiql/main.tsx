import { createGraphiQLFetcher } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { createRoot } from 'react-dom/client';
import { TABS } from './tabs.ts';

const WORKERS: Record<string, string> = { json: 'json.worker.js', graphql: 'graphql.worker.js' };

Object.assign(globalThis, {
  MonacoEnvironment: {
    getWorker: (_id: string, label: string): Worker =>
      new Worker(new URL(WORKERS[label] ?? 'editor.worker.js', import.meta.url), { type: 'module' }),
  },
});

const root = document.getElementById('graphiql') as HTMLElement;
const url = location.origin + location.pathname;
const token = decodeURIComponent(root.dataset.token ?? '');
// An Authorization header in the Headers tab takes the place of the demo account's.
const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
const fetcher = createGraphiQLFetcher({
  url,
  headers,
  subscriptionUrl: url.replace(/^http/, 'ws'),
  wsConnectionParams: headers,
  enableIncrementalDelivery: false,
});

createRoot(root).render(<GraphiQL fetcher={fetcher} defaultTabs={TABS.map((query) => ({ query }))} />);
