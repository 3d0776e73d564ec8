import { createTransport, type Transport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { createClient } from 'graphql-ws';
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

const transportWith = (given?: Record<string, string>): Transport =>
  createTransport({
    url,
    headers,
    supportedMethods: ['POST'],
    enableIncrementalDelivery: false,
    subscriptionClient: createClient({
      url: url.replace(/^http/, 'ws'),
      connectionParams: { ...headers, ...given },
    }),
  });
// The stock transport does not show the Headers tab to its socket, so each operation gets one of its own.
const transport: Transport = {
  ...transportWith(),
  send: (request) => transportWith(request.headers).send(request),
};

createRoot(root).render(<GraphiQL transport={transport} defaultTabs={TABS.map((query) => ({ query }))} />);
