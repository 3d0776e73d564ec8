import { oncePer, type Runtime } from '@fanline/platform';
import { Counter, Gauge, Histogram } from 'prom-client';

export const gatewayMetrics = oncePer(({ metrics }: Runtime) => {
  const registers = [metrics];
  return {
    duration: new Histogram({
      name: 'fanline_request_seconds',
      help: 'Time to answer an operation, by its first root field, or feed if it selects that.',
      labelNames: ['field'],
      buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 5],
      registers,
    }),
    operations: new Counter({
      name: 'fanline_operations_total',
      help: 'Operations by the executor that ran them: compiled or gateway.',
      labelNames: ['executor'],
      registers,
    }),
    errors: new Counter({
      name: 'fanline_errors_total',
      help: 'Errors sent to clients.',
      labelNames: ['code'],
      registers,
    }),
    stopped: new Counter({
      name: 'fanline_operations_stopped_total',
      help: 'Operations that were stopped before their end, by why: gone, timeout or crowded.',
      labelNames: ['why'],
      registers,
    }),
    changeListeners: new Gauge({
      name: 'fanline_change_listeners',
      help: 'Open subscriptions to changes, by field: postChanged, relationshipChanged or inboxChanged.',
      labelNames: ['field'],
      registers,
    }),
    sockets: new Gauge({ name: 'fanline_sockets', help: 'Open WebSockets.', registers }),
    subscriptions: new Gauge({
      name: 'fanline_subscriptions',
      help: 'Open subscriptions of clients.',
      registers,
    }),
  };
});
