import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startReceiver } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { Check } from '../support/moderation.ts';

const app = useApp();

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const namesIn = (text, pattern) => [...new Set(text.match(pattern))];

test.each(['deploy/alerts.yml', 'deploy/grafana-dashboard.json', 'docs/operating/runbook.md'])(
  'every metric that %s names is one that the product exposes',
  async (path) => {
    const author = await app.signUp();
    await author.post('a post');
    await app.drain();
    await author.feed();
    const exposed = [...(await app.scrape()).matchAll(/^# TYPE (\w+) (\w+)$/gm)].flatMap(([, name, type]) =>
      type === 'histogram' ? ['bucket', 'sum', 'count'].map((part) => `${name}_${part}`) : name,
    );
    const named = namesIn(read(path), /fanline_\w+/g);
    expect(named).not.toEqual([]);
    expect(named.filter((name) => !exposed.includes(name))).toEqual([]);
  },
);

test.each([
  'query { ...Home } fragment Home on Query { feed { headCursor } }',
  '{ ... on Query { home: feed { headCursor } } }',
  '{ __typename me { id } feed { headCursor } }',
])('the alert on slow feeds counts %s', async (query) => {
  const reader = await app.signUp();
  expect(await app.growth('fanline_request_seconds_count{field="feed"}', () => reader.ask(query))).toBe(1);
});

/** For each use of a metric in an alert, patterns that one line of a scrape must match: its name, and each label that the alert uses. */
function seriesOfAlerts() {
  const alerts = read('deploy/alerts.yml')
    .replaceAll(/^ *#.*/gm, '')
    .split('- alert:');
  return alerts.flatMap((alert) => {
    const grouped = [...alert.matchAll(/(?<=by \(|\$labels\.)\w+/g)].map(([label]) => `[{,]${label}="[^"]`);
    return [...alert.matchAll(/(fanline_\w+)(?:\{(\w+)=~?"(.*?)"\})?/g)].map(([, name, label, value]) => [
      `^${name}[{ ]`,
      ...grouped,
      ...(label ? [`[{,]${label}="(${value})"`] : []),
    ]);
  });
}

test('when things go wrong, there is a series with the labels that each alert selects and groups by', async () => {
  const receiver = await startReceiver(() => 503);
  const check = await new Check().start();
  onTestFinished(() => check.stop());
  const own = await startApp(
    { ...receiver.settings, ...check.settings, LOG_LEVEL: 'silent' },
    { split: false, workers: false },
  );
  const author = await own.signUp();
  await author.post('a post');
  const nowhere = `127.0.0.1:${await freePort()}`;
  for (const [name, url] of Object.entries({
    REDIS_URL: `redis://${nowhere}`,
    DATABASE_URL: `postgres://${nowhere}/x`,
  })) {
    own.services[name] = await own.launchGateway({ [name]: url });
    await new Client(`${own.services[name].url}/graphql`, author.headers).send('{ feed { headCursor } }');
  }
  await own.sql('UPDATE post_counts SET count = count + 1');
  await own.startWorkers({ AUDIT_EVERY_SECONDS: '1' });

  const wanted = seriesOfAlerts();
  expect(wanted.length).toBeGreaterThan(10);
  const missing = async () => {
    const lines = (await own.scrape()).split('\n');
    return wanted.filter(
      (patterns) => !lines.some((line) => patterns.every((it) => new RegExp(it).test(line))),
    );
  };
  await expect.poll(missing).toEqual([]);
});

test('every alert has a runbook entry and a rule test', () => {
  const alerts = namesIn(read('deploy/alerts.yml'), /(?<=alert: )\w+/g);
  expect(namesIn(read('docs/operating/runbook.md'), /(?<=^### )Fanline\w+/gm)).toEqual(alerts);
  expect(namesIn(read('deploy/alerts.test.yml'), /(?<=alertname: )\w+/g)).toEqual(alerts);
});
