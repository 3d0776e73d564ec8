import { oncePer, type Platform } from '@fanline/platform';
import { Counter, Histogram } from 'prom-client';

export const checkMetrics = oncePer(({ metrics, config }: Platform) => {
  const checks = new Counter({
    name: 'fanline_checks_total',
    help: 'Writes that went to the check, by its verdict. With `failed` it gave none, and with `busy` too many were waiting.',
    labelNames: ['result'],
    registers: [metrics],
  });
  // An alert on the increase would miss a series that starts with its first failure.
  if (config.CHECK_URL) for (const result of ['failed', 'busy']) checks.inc({ result }, 0);
  const seconds = new Histogram({
    name: 'fanline_check_seconds',
    help: 'Time of a request to CHECK_URL.',
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5],
    registers: [metrics],
  });
  return { checks, seconds };
});
