// What the server gives for GraphiQL and the console, as far as that needs no browser.
import { parse } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { EVENT_TYPES } from '../../gateway/console/event-types.ts';
import { TABS } from '../../gateway/graphiql/tabs.ts';
import { TYPES } from '../../subgraphs/activity/src/log/changes.ts';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { open } from '../support/streams.ts';
import { launchDev } from '../support/dev-server.ts';

const app = useApp({}, { split: false });

async function started(launching) {
  const service = await launching;
  onTestFinished(() => service.stop());
  return service;
}

async function statusOf({ url }, path) {
  const response = await fetch(url + path);
  await response.arrayBuffer();
  return response.status;
}

test('the console is off outside dev unless CONSOLE=on, and only dev signs tokens', async () => {
  const CASES = [
    [app.services.gateway, 404, 404],
    [await started(app.launchGateway({ CONSOLE: '/dev/console' })), 404, 404],
    [await started(app.launchGateway({ CONSOLE: 'on' })), 200, 404],
    [await started(launchDev(app)), 200, 200],
    [await started(launchDev(app, { CONSOLE: 'off' })), 404, 200],
  ];
  for (const [service, ofConsole, ofTokens] of CASES) {
    for (const path of ['/console', '/console/', '/console/main.js'])
      expect([path, await statusOf(service, path)]).toEqual([path, ofConsole]);
    expect(await statusOf(service, '/dev/token?staff')).toBe(ofTokens);
    for (const path of [
      '/graphiql/console/',
      '/graphiql/console/index.html',
      '/graphiql/console%2Findex.html',
    ])
      expect([path, await statusOf(service, path)]).toEqual([path, 404]);
  }
});

test('the token route explains what it cannot sign', async () => {
  const { url } = await started(launchDev(app, { STAFF_CLAIM: 'none' }));
  const MESSAGES = {
    '': /^Ask for/,
    'subject=': /^Ask for/,
    'account=%00': /^Ask for/,
    staff: /STAFF_CLAIM/,
  };
  for (const [query, message] of Object.entries(MESSAGES)) {
    const response = await fetch(`${url}/dev/token?${query}`);
    expect([response.status, await response.json()]).toEqual([
      400,
      { message: expect.stringMatching(message) },
    ]);
  }
});

test('/graphql/ is the endpoint too, over HTTP and WebSocket', async () => {
  const person = await app.signUp();
  const client = new Client(`${app.url}/`, person.headers);
  expect(await client.ask('{ me { id } }')).toEqual({ me: { id: person.id } });
  const stream = open('WebSocket', client, '{ me { id } }');
  await expect.poll(() => stream.results).toEqual([{ data: { me: { id: person.id } } }]);
});

test('every query and mutation of the starter tabs runs, given the ids that their Variables ask for', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  const values = {
    userId: author.id,
    postId: (await author.post('#chess')).id,
    ownPostId: (await reader.post('mine')).id,
    listId: (await reader.makeList('mine')).id,
    headCursor: (await reader.ask('{ inbox { headCursor } }')).inbox.headCursor,
  };
  const ran = [];
  for (const { query, variables = '{}' } of TABS) {
    const given = Object.fromEntries(Object.keys(JSON.parse(variables)).map((name) => [name, values[name]]));
    for (const { name, operation, loc } of parse(query).definitions) {
      const text = query.slice(loc.start, loc.end);
      const client = query.includes('query Staff') ? app.staff : reader;
      // Over HTTP, a subscription that is valid is told to use a socket.
      const { errors = [] } = await client.send(text, given);
      const faults = errors.filter(({ message }) => !message.startsWith('A subscription needs'));
      expect([name.value, faults]).toEqual([name.value, []]);
      ran.push(operation);
    }
  }
  expect(new Set(ran)).toEqual(new Set(['query', 'mutation', 'subscription']));
});

test("the console's filter has each type of the event log", () => {
  expect(EVENT_TYPES.toSorted()).toEqual(TYPES.toSorted());
});
