import { afterAll, afterEach, expect, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { eventsOf, inboxOf, secretOf, unreadOf } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost, ofSpace } from '../support/client.ts';
import { fanlineHere } from '../support/command-here.ts';
import { caseOf, casesOf, Check, moderationOf, verdictByWords } from '../support/moderation.ts';
import { outcomeOf, PAGE, spaceWith } from '../support/spaces.ts';
import { open } from '../support/streams.ts';

const check = await new Check().start();
const app = useApp({ ...check.settings, CHECK_TIMEOUT_MS: '20000', DATABASE_POOL_SIZE: '4' });
afterEach(() => void (check.answer = verdictByWords));
afterAll(() => check.stop());

async function askedDuring(work) {
  const before = check.asked.length;
  await work();
  return check.asked.slice(before);
}

/** Keeps the check from answering. It gives the function that lets it allow all that it has been asked. */
function stallCheck() {
  let allow;
  const allowed = new Promise((resolve) => (allow = () => resolve({ verdict: 'allow' })));
  check.answer = () => allowed;
  return allow;
}

const untilAsked = (text, count = 1) =>
  expect.poll(() => check.asked.filter(({ input }) => input.text === text)).toHaveLength(count);

test('the check gets the whole of a post, an edit, a profile and a space', async () => {
  let [author, space, post] = [];
  const asked = await askedDuring(async () => {
    author = await app.signUp('author', { bio: 'Hi' });
    await author.update({ displayName: 'A name' });
    space = await author.makeSpace('Club');
    await author.updateSpace(space, { about: 'Ours' });
    post = await author.postIn(space, 'one', { data: { a: 1 }, labels: ['spoiler'] });
    await author.updatePost(post, { text: 'two' });
    await author.reply(post, 'three');
  });
  const { subject, handle } = author;
  const ofPlaced = {
    data: { a: 1 },
    labels: ['spoiler'],
    audience: 'SPACE',
    spaceIds: [space.id],
    kind: 'post',
  };
  expect(asked).toMatchObject([
    {
      type: 'profile',
      subject,
      id: null,
      input: { handle, displayName: handle, bio: 'Hi', isPrivate: false },
    },
    { type: 'profile', subject, id: author.id, input: { handle, displayName: 'A name', bio: 'Hi' } },
    { type: 'space', subject, id: null, input: { name: 'Club', reading: 'MEMBERS' } },
    { type: 'space', subject, id: space.id, input: { name: 'Club', about: 'Ours' } },
    { type: 'post', subject, id: null, input: { text: 'one', ...ofPlaced } },
    { type: 'edit', subject, id: post.id, input: { text: 'two', ...ofPlaced } },
    { type: 'post', subject, id: null, input: { text: 'three', replyToId: post.id, audience: 'SPACE' } },
  ]);
});

test("a refusal has the backend's message, and nothing is stored", async () => {
  const [space, author] = await spaceWith(app, PAGE);
  const [post, newcomer] = [await author.post('fine'), await app.signIn('newcomer')];
  const writes = [
    () => author.update({ bio: 'x' }),
    () => author.makeSpace('x'),
    () => author.updateSpace(space, { name: 'x' }),
    () => newcomer.ask('mutation { createAccount(input: { handle: "x" }) { user { id } } }'),
  ];
  const refusal = { code: 'FORBIDDEN', message: 'No <b>spam</b>', refusedBy: 'check' };
  const events = await eventsOf(app, async () => {
    check.answer = () => ({ verdict: 'refuse', message: refusal.message });
    for (const write of [...writes, () => author.post('x'), () => author.updatePost(post, { text: 'x' })])
      await expect(write()).rejects.toMatchObject(refusal);
    // Only a post can be held.
    check.answer = () => ({ verdict: 'hold', message: refusal.message });
    for (const write of writes) await expect(write()).rejects.toMatchObject(refusal);
  });
  expect(events).toEqual([]);
});

test('the check is not asked about taking back, a retry, what the policy refuses, or a write of the backend', async () => {
  const [space, author, other] = await spaceWith(app, { ...PAGE, about: 'Ours', isListed: true }, 'other');
  await author.update({ bio: 'Hi' });
  const given = { clientId: 'once', mediaIds: ['a', 'b'], data: { a: 1 } };
  const [post, secret] = [
    await author.post('hello', given),
    await author.post('secret', { audience: 'ONLY_ME' }),
  ];
  const club = await author.makeSpace('Club', {}, 'once');
  check.answer = (_question, response) => void response.writeHead(500).end();
  const asked = await askedDuring(async () => {
    expect(await author.post('hello', given)).toEqual(post);
    expect(await author.makeSpace('Club', {}, 'once')).toEqual(club);
    await author.ask(`mutation { createAccount(input: { handle: "${author.handle}" }) { user { id } } }`);
    await author.updatePost(post, { text: 'hello', mediaIds: ['b'], data: null, audience: 'FOLLOWERS' });
    await author.updatePost(post, { replyPolicy: 'NOBODY', isQuotable: false });
    await author.update({ bio: null, isPrivate: true, handle: author.handle });
    await author.updateSpace(space, { about: null, isListed: false, joining: 'INVITE' });
    expect(await outcomeOf(other.reply(secret, 'x'))).toBe('NOT_FOUND');
    expect(await outcomeOf(other.updateSpace(space, { name: 'x' }))).toBe('FORBIDDEN');
    expect(await outcomeOf(other.post('x'.repeat(3000)))).toBe('BAD_USER_INPUT');
    await app.backendFor(other).post('from the backend');
    await author.deletePost(post);
  });
  expect(asked).toEqual([]);
  for (const widen of [
    () => author.updatePost(secret, { audience: 'PUBLIC' }),
    () => author.updateSpace(space, { isListed: true }),
  ])
    expect(await outcomeOf(widen())).toBe('UNAVAILABLE');
});

const ALLOW = '{"verdict":"allow"}';
const NO_PERMISSION = {
  'an error': (response) => response.writeHead(500).end(ALLOW),
  'a redirect': (response) => response.writeHead(307, { location: check.settings.CHECK_URL }).end(ALLOW),
  'no body': (response) => response.writeHead(204).end(),
  'a page': (response) => response.end('<p>allow</p>'),
  'another word': (response) => response.end('{"verdict":"ALLOW"}'),
  'a list': (response) => response.end(`[${ALLOW}]`),
  'a bad label': (response) => response.end('{"verdict":"allow","labels":["Not a label"]}'),
  'serverData that is no object': (response) => response.end('{"verdict":"allow","serverData":1}'),
  'bytes that are no text': (response) =>
    response.end(Buffer.from('{"verdict":"allow","message":"\xff"}', 'latin1')),
  'too many bytes': (response) => response.end(ALLOW.padEnd(70_000)),
  'half an answer': (response) =>
    response.writeHead(200, { 'content-length': 100 }).write(ALLOW, () => response.destroy()),
};

test.each(Object.keys(NO_PERMISSION))('%s is no permission', async (name) => {
  const author = await app.signUp();
  check.answer = (_question, response) => void NO_PERMISSION[name](response);
  const failed = await app.growth('fanline_checks_total{result="failed"}', async () => {
    expect(
      await askedDuring(() => expect(outcomeOf(author.post('hello'))).resolves.toBe('UNAVAILABLE')),
    ).toHaveLength(1);
  });
  expect([failed, await author.wholeFeed()]).toEqual([1, []]);
});

test('an answer is read however a server frames it', async () => {
  const author = await app.signUp();
  for (const send of [
    (response) =>
      response.end('\uFEFF{"verdict":"allow","message":null,"labels":null,"serverData":null,"score":1}'),
    (response) => response.write('{"verdict":', () => response.end('"allow"}')),
    ({ socket }) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${ALLOW}`),
  ]) {
    check.answer = (_question, response) => void send(response);
    expect(await outcomeOf(author.post('hello'))).toBe('ok');
  }
});

test('a connection that the backend has given up is not taken for a failure', async () => {
  const author = await app.signUp();
  await author.post('opens a connection');
  check.answer = (_question, response) => void ((check.answer = verdictByWords), response.destroy());
  expect(await outcomeOf(author.post('hello'))).toBe('ok');
});

test('a held post reaches nobody until it is restored, and then keeps its time and notifies', async () => {
  const [space, author, follower, named] = await spaceWith(app, PAGE, 'follower', 'named');
  await follower.follow(author);
  await app.drain();
  const notices = open('WebSocket', follower, 'subscription { postAdded { node { text } } }');
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(1);
  const heard = () => notices.results.map(({ data }) => data.postAdded.node.text);
  check.answer = ({ input }) =>
    input.text === 'later' ? { verdict: 'allow' } : { verdict: 'hold', message: 'Soon', labels: ['nsfw'] };
  const text = `#held for @${named.handle}`;
  let post;
  const events = await eventsOf(app, async () => void (post = await author.postIn(space, text)));
  await author.post('later');
  const seen = async () => {
    await app.drain();
    return [
      await follower.wholeFeed(),
      await named.entries(ofSpace(space, 'feed')),
      await named.entries('taggedPosts LIST(tag: "held")'),
      (await named.view(author, 'postCount')).postCount,
      (await named.viewSpace(space, 'postCount')).postCount,
      await unreadOf(named),
    ];
  };
  expect(await seen()).toEqual([['later'], [], [], 1, 0, 0]);
  await expect.poll(heard).toEqual(['later']);
  expect(events).toMatchObject([{ type: 'post.created', detail: 'HELD' }]);
  expect(await moderationOf(author, post)).toMatchObject({
    state: 'HELD',
    message: 'Soon',
    canAppeal: false,
  });
  expect(await caseOf(app.staff, post)).toMatchObject({
    isOpen: true,
    content: { text },
    reasons: [],
    decisions: [],
  });
  expect(await outcomeOf(author.updatePost(post, { text: 'swapped' }))).toBe('FORBIDDEN');
  expect(await differencesIn(app)).toEqual([]);

  await app.staff.decide(post, 'RESTORE');
  await app.staff.decide(post, 'RESTORE');
  expect(await seen()).toEqual([['later', text], [text], [text], 2, 1, 1]);
  await expect.poll(heard).toEqual(['later', text]);
  expect(await named.viewPost(post, 'labels')).toEqual({ labels: ['nsfw'] });
  expect(await differencesIn(app)).toEqual([]);
});

test('a held reply notifies once it is restored, and a held edit only those whom it adds', async () => {
  const [author, replier, named] = await app.signUpAll('author', 'replier', 'named');
  const post = await author.post('root');
  const reply = await replier.reply(post, 'HOLD one');
  const notified = async (work) =>
    (await eventsOf(app, work))
      .filter(({ type }) => type === 'inbox.added')
      .map(({ userId, detail }) => [userId, detail]);
  expect(await notified(() => app.staff.decide(reply, 'RESTORE'))).toContainEqual([author.id, 'REPLIED']);

  expect(await notified(() => replier.updatePost(reply, { text: `HOLD @${named.handle}` }))).toEqual([]);
  expect([await author.entries(ofPost(post, 'thread')), await inboxOf(author)]).toEqual([[], []]);
  expect((await caseOf(app.staff, reply)).isOpen).toBe(true);
  expect(new Set(await notified(() => app.staff.decide(reply, 'RESTORE')))).toEqual(
    new Set([
      [replier.id, 'MODERATED'],
      [named.id, 'MENTIONED'],
    ]),
  );
});

test('a held post that staff remove and later restore notifies then', async () => {
  const [author, named] = await app.signUpAll('author', 'named');
  const post = await author.post(`HOLD @${named.handle}`);
  const unreadAfter = (action) =>
    app
      .drain()
      .then(() => app.staff.decide(post, action))
      .then(() => app.drain())
      .then(() => unreadOf(named));
  expect([await unreadAfter('REMOVE'), await unreadAfter('RESTORE')]).toEqual([0, 1]);
});

test('a held post that its author deletes leaves the queue, and one that staff leave held can be appealed', async () => {
  const author = await app.signUp();
  const [gone, left] = [await author.post('HOLD one'), await author.post('HOLD two')];
  await author.deletePost(gone);
  await app.staff.decide(left, 'DISMISS');
  const waiting = async () =>
    (await casesOf(app.staff, '', 'targetId'))
      .map(({ targetId }) => targetId)
      .filter((id) => id.endsWith(`_${author.rowId}`));
  expect(await waiting()).toEqual([]);
  await author.appeal(left);
  expect(await waiting()).toEqual([left.id]);
  expect((await caseOf(app.staff, left)).appeal).toBe('Please look again');
});

test("the check's labels replace its earlier ones, and leave those of a decision", async () => {
  check.answer = () => ({ verdict: 'allow', labels: ['first'], serverData: { score: 1 } });
  const author = await app.signUp();
  const [post, space] = [await author.post('one', { clientId: 'once' }), await author.makeSpace('One', PAGE)];
  expect(await author.post('one', { clientId: 'once' })).toEqual(post);
  for (const [target, change] of [
    [post, (text) => author.updatePost(post, { text })],
    [author, (bio) => author.update({ bio })],
    [space, (name) => author.updateSpace(space, { name })],
  ]) {
    const after = async (answer) => {
      check.answer = () => ({ verdict: 'allow', ...answer });
      await change(`text ${check.asked.length}`);
      return app.signedOut.viewNode(target, 'labels serverData');
    };
    expect(await after({})).toEqual({ labels: ['first'], serverData: { score: 1 } });
    expect(await after({ labels: ['second'], serverData: { score: 2 } })).toEqual({
      labels: ['second'],
      serverData: { score: 2 },
    });
    await app.staff.decide(target, 'LIMIT', { labels: ['replaced'] });
    await app.staff.decide(target, 'LABEL', { labels: ['decided'] });
    expect(await after({ labels: [] })).toEqual({ labels: ['decided'], serverData: { score: 2 } });
  }
});

test('a held post stays in the queue when it is labelled, and its author cannot change its labels', async () => {
  const author = await app.signUp();
  const [held, post] = [await author.post('HOLD'), await author.post('hello')];
  await app.staff.decide(held, 'LABEL', { labels: ['rude'] });
  expect(await caseOf(app.staff, held)).toMatchObject({ isOpen: true });
  expect(await outcomeOf(author.updatePost(held, { labels: ['fine'] }))).toBe('FORBIDDEN');
  expect(await askedDuring(() => author.updatePost(post, { labels: ['fine'] }))).toHaveLength(1);
});

test('an account can send only so many changes of its profile to the check', async () => {
  const small = await startApp({ ...check.settings, RATE_LIMITS: 'on', EDITS_PER_MINUTE: '2' });
  const account = await small.signUp();
  await account.update({ bio: 'One' });
  expect(await outcomeOf(account.update({ bio: 'Two' }))).toBe('RATE_LIMITED');
  await account.update({ bio: null });
});

test('a write that waits for the check holds no connection and no lock', async () => {
  const [author, other] = await app.signUpAll('author', 'other');
  const [post, space] = [await author.post('one'), await author.makeSpace('Club')];
  const [allow, before] = [stallCheck(), check.asked.length];
  const waiting = [
    ...Array.from({ length: 8 }, () => author.post('waiting')),
    author.updatePost(post, { text: 'two' }),
    author.update({ bio: 'Hi' }),
    author.updateSpace(space, { name: 'Renamed' }),
  ];
  await expect.poll(() => check.asked.length).toBe(before + waiting.length);
  await author.follow(other);
  await author.mark('react', await app.backendFor(author).post('not checked'));
  await author.update({ isPrivate: true });
  await author.updateSpace(space, { joining: 'INVITE' });
  allow();
  await Promise.all(waiting);
});

test('a block, a ban, a suspension, a removal or another edit that comes during the check stops the write', async () => {
  const [space, owner, author] = await spaceWith(app, PAGE, 'author');
  const [root, own, second] = [
    await owner.post('root'),
    await author.post('own'),
    await author.post('own', { audience: 'ONLY_ME' }),
  ];
  const steps = [
    [(text) => author.updatePost(own, { text }), () => app.staff.decide(own, 'REMOVE'), 'FORBIDDEN'],
    [
      (text) => author.updatePost(second, { text }),
      () => app.backendFor(author).updatePost(second, { audience: 'PUBLIC' }),
      'CONFLICT',
    ],
    [
      (text) => author.postIn(space, text),
      () => owner.setMembership(space, author, { state: 'BANNED' }),
      'FORBIDDEN',
    ],
    [(text) => author.reply(root, text), () => owner.act('block', author), 'NOT_FOUND'],
    [(text) => author.post(text), () => app.staff.suspend(author), 'FORBIDDEN'],
  ];
  for (const [at, [write, meanwhile, code]] of steps.entries()) {
    const allow = stallCheck();
    const outcome = outcomeOf(write(`late ${at}`));
    await untilAsked(`late ${at}`);
    await meanwhile();
    allow();
    expect(await outcome, `step ${at}`).toBe(code);
  }
});

test('a check that hangs gets only so many calls, and the rate limit comes before it', async () => {
  const limits = {
    CHECK_TIMEOUT_MS: '3000',
    CHECK_CONCURRENCY: '1',
    RATE_LIMITS: 'on',
    POSTS_PER_MINUTE: '3',
  };
  const small = await startApp({ ...check.settings, ...limits });
  const author = await small.signUp();
  stallCheck();
  const outcomes = await Promise.all(Array.from({ length: 5 }, () => outcomeOf(author.post('hanging'))));
  expect(outcomes.toSorted()).toEqual([
    'RATE_LIMITED',
    'RATE_LIMITED',
    'UNAVAILABLE',
    'UNAVAILABLE',
    'UNAVAILABLE',
  ]);
  await untilAsked('hanging');
  expect(await small.metric('fanline_checks_total{result="busy"}')).toBe(2);
  expect(await author.wholeFeed()).toEqual([]);
});

test('doctor says whether the check answers, and a check needs the secret', async () => {
  const lineWith = async (settings) =>
    (await fanlineHere(['doctor'], { ...app.settings, ...settings })).stdout
      .split('\n')
      .find((line) => line.includes('CHECK_URL'));
  expect(await lineWith({})).toMatch(/^ok .*answers "allow"/);
  expect(await lineWith({ WEBHOOK_SECRET: secretOf('another') })).toMatch(
    /^fault .*HTTP 401; give the check the same/,
  );
  expect(() => readConfig({ CHECK_URL: check.settings.CHECK_URL })).toThrow('CHECK_URL needs WEBHOOK_SECRET');
});
