import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { onTestFinished } from 'vitest';

/** Does each step, and its background work, before the next. */
export async function inTurn(app, ...steps) {
  for (const step of steps) await step().then(() => app.drain());
}

/** Gives the workers rows that a test has taken out of the outbox. */
export const putIntoOutbox = (app, rows) =>
  app.sql('INSERT INTO outbox SELECT * FROM json_populate_recordset(NULL::outbox, $1)', JSON.stringify(rows));

export const ITEM = 'id type actors(first: 10) { handle } actorCount post { text } updatedAt isUnread';

/** An item as "TYPE by HANDLE HANDLE: TEXT". */
export const itemText = ({ type, actors, post }) =>
  `${type} by ${actors.map(({ handle }) => handle).join(' ')}${post ? `: ${post.text}` : ''}`;

export const itemsOf = async (client, args = '', first = 3) =>
  (await client.edges(`inbox LIST(${args})`, `node { ${ITEM} }`, first)).map(({ node }) => node);

export const inboxOf = async (client, args) => (await itemsOf(client, args)).map(itemText);

export const unreadOf = async (client) => (await client.ask('{ unreadInboxCount }')).unreadInboxCount;

export const headOf = async (client, args = '') =>
  (await client.ask(`{ inbox(first: 0 ${args}) { headCursor } }`)).inbox.headCursor;

/** Returns the count that the mutation answers. */
export async function markRead(client, upTo) {
  const query = 'mutation ($upTo: String!) { markInboxRead(upTo: $upTo) { unreadInboxCount } }';
  return (await client.ask(query, { upTo: upTo ?? (await headOf(client)) })).markInboxRead.unreadInboxCount;
}

const EVENT =
  'id type occurredAt version userId userSubject targetId targetSubject postId postClientId spaceId spaceKey spaceIds spaceKeys detail staff';

export async function pageOfLog(app, variables) {
  const query = `query ($after: String, $first: Int, $types: [String!]) {
    changeEvents(after: $after, first: $first, types: $types) { edges { node { ${EVENT} } } pageInfo { hasNextPage endCursor } } }`;
  const { edges, pageInfo } = (await app.staff.ask(query, variables)).changeEvents;
  return { events: edges.map(({ node }) => node), ...pageInfo };
}

export async function readLog(app, variables = {}) {
  const events = [];
  for (let { after } = variables; ;) {
    const page = await pageOfLog(app, { ...variables, after });
    events.push(...page.events);
    after = page.endCursor;
    if (!page.hasNextPage) return { events, endCursor: after };
  }
}

export const endOfLog = async (app) => (await readLog(app, { types: [] })).endCursor;

/** What the work adds to the log. */
export async function eventsOf(app, work) {
  await app.drain();
  const after = await endOfLog(app);
  await work();
  await app.drain();
  return (await readLog(app, { after })).events;
}

/** A webhook's event without the fields that are found at each delivery. */
const storedOf = ({ postKind: _kind, postAudience: _audience, push: _push, message: _message, ...stored }) =>
  stored;

export const secretOf = (word) => `whsec_${Buffer.from(word.padEnd(32, '.')).toString('base64')}`;
export const SECRET = secretOf('test');

/**
 * A receiver until the end of the current test. `answer` gets each delivery that verifies, and gives its status, or
 * answers through the response itself.
 */
export async function startReceiver(answer = () => 204, secret = SECRET) {
  const receiver = { answer, requests: [], accepted: new Map() };
  const server = createServer((request, response) => {
    void textOf(request).then((body) => {
      const { headers, url } = request;
      const delivery = JSON.parse(body);
      receiver.requests.push({ ...delivery, body, headers, url, at: Date.now() });
      try {
        new Webhook(secret).verify(body, headers);
      } catch {
        return response.writeHead(401).end();
      }
      const status = receiver.answer(delivery, response);
      if (status < 300) receiver.accepted.set(delivery.data.id, storedOf(delivery.data));
      if (typeof status === 'number') response.writeHead(status).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/hooks`;
  return Object.assign(receiver, { url, settings: { WEBHOOK_URLS: url, WEBHOOK_SECRET: SECRET } });
}

let calls = 0;

/** `notify`, with accounts, posts and spaces in place of their names. It gives `accepted`. */
export async function notify(caller, owners, { actor, post, space, ...more } = {}) {
  const subjects = owners.map((owner) => owner.subject ?? owner);
  const named = { actorSubject: actor?.subject, postId: post?.id, spaceId: space?.id };
  const input = { subjects, kind: 'gift', clientId: `call-${++calls}`, ...named, ...more };
  const query = 'mutation ($input: NotifyInput!) { notify(input: $input) { accepted } }';
  return (await caller.ask(query, { input })).notify.accepted;
}

const SETTINGS = 'inboxSettings { type kind from push }';

export const settingsOf = async (client) => (await client.ask(`{ ${SETTINGS} }`)).inboxSettings;

export async function setInbox(client, ...settings) {
  const query = `mutation ($settings: [InboxSettingInput!]!) { updateInboxSettings(settings: $settings) { ${SETTINGS} } }`;
  return (await client.ask(query, { settings })).updateInboxSettings.inboxSettings;
}

export async function setThreadMuted(client, { id }, isMuted = true) {
  const query =
    'mutation ($id: ID!, $isMuted: Boolean!) { setThreadMuted(postId: $id, isMuted: $isMuted) { post { isThreadMuted } } }';
  return (await client.ask(query, { id, isMuted })).setThreadMuted.post;
}
