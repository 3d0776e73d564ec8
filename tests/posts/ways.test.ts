// Every way to a post, for every kind of viewer, after every revocation, with the workers stopped.
import { readFileSync } from 'node:fs';
import { cursorParts, defineBroadcast, encodeCursor } from '@fanline/platform';
import { buildSchema, getNamedType, isObjectType } from 'graphql';
import { beforeAll, expect, test } from 'vitest';
import { announce } from '../../subgraphs/feed/src/timelines/announce.ts';
import { parsePostCursor, parsePostId, postCursor } from '../../subgraphs/posts/src/hydration/key.ts';
import { endOfLog } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { ofUser } from '../support/client.ts';
import { open } from '../support/streams.ts';
import { INSIDERS, OTHERS, WAYS } from './ways.ts';

const app = useApp();

const WITH_ACCOUNTS = ['author', 'friend', 'follower', 'stranger'];
const EVERYONE = [...WITH_ACCOUNTS, 'signedOut', 'staff'];
const FOLLOWERS = ['author', 'staff', 'friend', 'follower'];

const narrow = (audience) => (s) => s.author.updatePost(s.secret, { audience });
const each = (names, act) => (s) => Promise.all(names.map((name) => act(s[name], s)));

/**
 * `post` and `reply` list who still sees the author's post, and the author's reply in the host's thread. `isPublic` says
 * whether the post is still for everyone, and `isReposted` whether the host's repost of it still holds.
 */
const REVOCATIONS = [
  { name: 'nothing', steps: [], post: EVERYONE, isPublic: true, isReposted: true },
  { name: 'narrowing to followers', steps: [narrow('FOLLOWERS')], post: FOLLOWERS },
  { name: 'narrowing to close friends', steps: [narrow('CLOSE_FRIENDS')], post: [...INSIDERS, 'friend'] },
  { name: 'narrowing to only me', steps: [narrow('ONLY_ME')], post: INSIDERS },
  {
    name: 'ending a close friendship',
    steps: [narrow('CLOSE_FRIENDS'), (s) => s.author.setCloseFriend(s.friend, false)],
    post: INSIDERS,
  },
  {
    name: 'a close friend unfollowing and following again',
    steps: [
      narrow('CLOSE_FRIENDS'),
      (s) => s.friend.act('unfollow', s.author),
      (s) => s.friend.follow(s.author),
    ],
    post: INSIDERS,
  },
  {
    name: 'unfollowing',
    steps: [narrow('FOLLOWERS'), each(OTHERS, (it, s) => it.act('unfollow', s.author))],
    post: INSIDERS,
  },
  {
    name: 'removing followers',
    steps: [narrow('FOLLOWERS'), each(OTHERS, (it, s) => s.author.act('removeFollower', it))],
    post: INSIDERS,
  },
  {
    name: 'going private',
    steps: [(s) => s.author.update({ isPrivate: true })],
    post: FOLLOWERS,
    reply: FOLLOWERS,
  },
  ...[
    ['the author blocking', (it, s) => s.author.act('block', it)],
    ['the viewer blocking', (it, s) => it.act('block', s.author)],
  ].map(([name, act]) => {
    const left = [...INSIDERS, 'signedOut'];
    return {
      name,
      steps: [each(OTHERS, act)],
      post: left,
      reply: left,
      isPublic: true,
      isReposted: true,
      hidesOthersReplies: true,
    };
  }),
  {
    name: 'blocking the reposter',
    steps: [(s) => s.author.act('block', s.host)],
    post: EVERYONE,
    reply: INSIDERS,
    isPublic: true,
    hidesHostFromAuthor: true,
  },
  {
    name: 'undoing the repost',
    steps: [(s) => s.host.mark('undoRepost', s.secret)],
    post: EVERYONE,
    isPublic: true,
  },
  {
    name: 'a suspension',
    steps: [(s) => app.staff.suspend(s.author)],
    post: INSIDERS,
    reply: INSIDERS,
    isPublic: true,
    isReposted: true,
    stopsAuthor: true,
  },
  {
    name: 'deleting the post',
    steps: [each(['secret', 'secretReply'], (it, s) => s.author.deletePost(it))],
    post: [],
    reply: [],
  },
  { name: 'deleting the account', steps: [(s) => s.author.deleteAccount()], post: [], reply: [] },
];

test('the table has every field that leads to a post', () => {
  const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
  const fieldsOf = (type) => (isObjectType(type) ? Object.values(type.getFields()) : []);
  // A way through an account is one of that account's own fields.
  const leadsToPost = (type, seen = new Set(['User'])) =>
    ['Post', 'Node'].includes(type.name) ||
    (!seen.has(type.name) &&
      fieldsOf(type).some((field) => leadsToPost(getNamedType(field.type), seen.add(type.name))));
  const wanted = Object.values(schema.getTypeMap()).flatMap((type) =>
    fieldsOf(type)
      .filter((field) => leadsToPost(getNamedType(field.type)))
      .map(({ name }) => `${type.name}.${name}`),
  );
  expect([...new Set(WAYS.flatMap(([fields]) => fields.split(' ')))].toSorted()).toEqual(wanted.toSorted());
});

/** Everyone follows the host, who reposts and quotes the author's post. The author answers in the host's thread. */
async function makeScene() {
  const [host, fan, ...accounts] = await app.signUpAll('host', 'fan', ...WITH_ACCOUNTS);
  for (const account of accounts) await fan.follow(account);
  const s = { host, signedOut: app.signedOut, staff: app.staff, own: {} };
  for (const [index, name] of WITH_ACCOUNTS.entries()) await (s[name] = accounts[index]).follow(host);
  await Promise.all([s.friend.follow(s.author), s.follower.follow(s.author)]);
  await s.author.setCloseFriend(s.friend);
  await app.drain();
  s.beforeSecret = await endOfLog(app);
  const mentions = OTHERS.map((name) => `@${s[name].handle}`).join(' ');
  s.words = `secret #${s.author.handle}!`;
  s.secret = await s.author.post(`${s.words} ${mentions}`, { clientId: 'key' });
  const key = parsePostId(s.secret.id);
  s.aboveSecret = postCursor({ ...key, authorId: key.authorId + 1n });
  await app.drain();
  s.afterSecret = encodeCursor('event', BigInt(cursorParts('event', await endOfLog(app), 1)[0]) + 1n);
  s.root = await host.post('a question');
  s.secretReply = await s.author.reply(s.root, s.words, { kind: 'answer' });
  s.answer = await host.reply(s.secretReply, 'thanks');
  s.quote = await host.post('look', { quoteId: s.secret.id });
  await host.mark('repost', s.secret);
  [{ cursor: s.repostCursor }] = await host.edges(ofUser(host, 'posts', 'reposts: true'), 'cursor');
  for (const name of WITH_ACCOUNTS) {
    s.own[name] = { reply: await s[name].reply(s.secret, 'mine') };
    await Promise.all(['react', 'bookmark'].map((mutation) => s[name].mark(mutation, s.secret)));
    s.own[name].list = await s[name].makeList('author', s.author);
    s.own[name].itemId = (await s[name].edges('inbox LIST(types: [MENTIONED])', 'node { id }'))[0]?.node.id;
  }
  return s;
}

/** A cursor before the first post of a ranking. */
async function startOfScroll(client) {
  const { endCursor } = (await client.ask('{ forYou(first: 1) { pageInfo { endCursor } } }')).forYou.pageInfo;
  return encodeCursor('for-you', cursorParts('for-you', endCursor)[0], 0);
}

const scenes = new Map();
beforeAll(async () => {
  for (const revocation of REVOCATIONS) scenes.set(revocation, await makeScene());
  await app.drain();
  for (const s of scenes.values()) {
    for (const name of WITH_ACCOUNTS) s.own[name].scroll = await startOfScroll(s[name]);
  }
  await app.stopWorkers();
});

/** The notices of posts that were on their way at the revocation. The viewer's own new post marks the end. */
async function noticesOf(s, viewer, query) {
  const listeners = () => app.metric('fanline_feed_listeners');
  await expect.poll(listeners).toBe(0);
  const stream = open('WebSocket', viewer, query.replace('postAdded {', 'postAdded { cursor'));
  await expect.poll(async () => stream.ended || (await listeners()) === 1).toBeTruthy();
  if (stream.ended) return stream.results;
  const [last] = await viewer.edges(ofUser(viewer, 'posts', 'kinds: ["last"]'), 'cursor');
  const posts = [
    parsePostId(s.secret.id),
    parsePostCursor(s.repostCursor),
    parsePostId(s.quote.id),
    parsePostCursor(last.cursor),
  ];
  announce(app.platform, { posts: posts.map((key) => ({ key, routes: [key.authorId] })) });
  await expect.poll(() => stream.results.at(-1)?.data.postAdded.cursor).toBe(last.cursor);
  stream.close();
  return stream.results;
}

/** The same for an inbox item. The viewer's item about a new follower marks the end. */
async function inboxNoticesOf(viewer, { itemId }, query) {
  const listeners = () => app.metric('fanline_inbox_listeners');
  await expect.poll(listeners).toBe(0);
  const stream = open('WebSocket', viewer, query);
  await expect.poll(async () => stream.ended || (await listeners()) === 1).toBeTruthy();
  if (stream.ended) return stream.results;
  const [last] = await viewer.edges('inbox LIST(types: [FOLLOWED])', 'node { id }');
  defineBroadcast('inbox').send(app.platform, [itemId, last.node.id]);
  await expect.poll(() => stream.results.at(-1)?.data.inboxItemAdded.node.type).toBe('FOLLOWED');
  stream.close();
  return stream.results;
}

test.each(REVOCATIONS)(
  'after $name, each way shows the post to exactly those who may see it',
  async (revocation) => {
    const s = scenes.get(revocation);
    for (const name of WITH_ACCOUNTS) await s[name].post('the end', { kind: 'last' });
    for (const step of revocation.steps) await step(s);
    const [got, wanted] = [[], []];
    for (const [fields, operationOf, shows] of WAYS) {
      for (const name of EVERYONE) {
        const hasAccount = WITH_ACCOUNTS.includes(name);
        const seen = {
          seesPost: revocation.post.includes(name),
          seesReply: (revocation.reply ?? EVERYONE).includes(name),
        };
        const own = s.own[name] ?? s.own.stranger;
        const operation = operationOf(s, own);
        const isStream = operation.startsWith('subscription');
        if (isStream && !hasAccount) continue;
        const listen = () =>
          operation.includes('inbox')
            ? inboxNoticesOf(s[name], own, operation)
            : noticesOf(s, s[name], operation);
        const answer = await (isStream ? listen() : s[name].send(operation));
        expect(JSON.stringify(answer)).not.toMatch(/INTERNAL_SERVER_ERROR|GRAPHQL_/);
        const label = `${name} by ${fields.split(' ')[0]}: ${operation}`;
        if (JSON.stringify(answer).includes(s.words)) got.push(label);
        if (shows({ ...revocation, ...seen, name, hasAccount })) wanted.push(label);
      }
    }
    expect(got).toEqual(wanted);
  },
);
