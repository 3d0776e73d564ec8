// Each mutation on a post succeeds exactly if `Post.can` says so, by whichever way the post was read.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { cases } from '../support/long.ts';
import { useCheck } from '../support/moderation.ts';
import { OPEN_CLUB, outcomeOf, PAGE, spaceWith } from '../support/spaces.ts';

const app = useApp(await useCheck());

/** A deletion is last, and is tried apart. */
const MUTATIONS = {
  reply: (client, post) => client.reply(post, 'a reply'),
  quote: (client, post) => client.post('a quote', { quoteId: post.id }),
  repost: (client, post) => client.mark('repost', post),
  react: (client, post) => client.mark('react', post),
  edit: (client, post) => client.updatePost(post, { text: `${post.text} again` }),
};
const ABILITIES = [...Object.keys(MUTATIONS), 'delete'];
const REFUSALS = /^(UNAUTHENTICATED|ACCOUNT_REQUIRED|FORBIDDEN|NOT_FOUND)$/;

const hold = (author, post) => author.updatePost(post, { text: `${post.text} HOLD` });
const narrow = (audience) => (s) => s.rootAuthor.updatePost(s.root, { audience });

async function eachOf(accounts, act) {
  for (const account of accounts) await act(account);
}

const allAtOnce = (items, act) => Promise.all(items.map(act));
const setAll = (s, accounts, state) =>
  eachOf(accounts, (it) => app.staff.setMembership(s.space, it, { state }));

/** What happens once the thread has been written. */
const TWISTS = {
  nothing: () => Promise.resolve(),
  'a private author': (s) => s.author.update({ isPrivate: true }),
  'a suspended author': (s) => app.staff.suspend(s.author),
  'suspended staff': (s) => app.staff.suspend(s.admin),
  'blocks by the author': (s) => eachOf(s.others, (it) => s.author.act('block', it)),
  "blocks of the root's author": (s) => eachOf(s.others, (it) => it.act('block', s.rootAuthor)),
  'a block in the thread': (s) => s.rootAuthor.act('block', s.replier),
  'a hold': (s) => hold(s.author, s.post),
  'a held root': (s) => hold(s.rootAuthor, s.root),
  'a removal': (s) => app.staff.decide(s.post, 'REMOVE'),
  'a removed root': (s) => app.staff.decide(s.root, 'REMOVE'),
  'a limit': (s) => eachOf([s.post, s.author], (it) => app.staff.decide(it, 'LIMIT')),
};
const OUTSIDE_SPACES = {
  'a post for followers': narrow('FOLLOWERS'),
  'a post for its author alone': narrow('ONLY_ME'),
};
const IN_SPACES = {
  bans: (s) => setAll(s, [s.author, s.reader, s.admin], 'BANNED'),
  leaving: (s) => setAll(s, [s.rootAuthor, s.reader, s.admin], 'NONE'),
  'posting for moderators': (s) => app.staff.updateSpace(s.space, { posting: 'MODERATORS' }),
  'taking the root out': (s) => s.rootAuthor.takeOut(s.space, s.root),
  'a removed space': (s) => app.staff.decide(s.space, 'REMOVE'),
};
const ALL_TWISTS = { ...TWISTS, ...OUTSIDE_SPACES, ...IN_SPACES };

const [NOWHERE, LISTED] = [{ settings: PAGE }, { settings: PAGE, audience: 'PUBLIC' }];
const FOR_SPACE = [PAGE, OPEN_CLUB].map((settings) => ({ settings, audience: 'SPACE' }));

const scenesWith = (twist) =>
  fc.record({
    twist: fc.constant(twist),
    second: fc.option(fc.constantFrom(...Object.keys(ALL_TWISTS)), { freq: 2 }),
    place: fc.constantFrom(
      ...(twist in IN_SPACES ? [] : [NOWHERE, NOWHERE]),
      LISTED,
      ...(twist in OUTSIDE_SPACES ? [] : FOR_SPACE),
    ),
    depth: fc.constantFrom(0, 0, 1, 2),
    replyPolicy: fc.constantFrom('EVERYONE', 'EVERYONE', 'FOLLOWERS', 'FOLLOWED', 'MENTIONED', 'NOBODY'),
    isQuotable: fc.boolean(),
    ties: fc.array(fc.constantFrom('none', 'follows', 'followed', 'mentioned'), {
      minLength: 3,
      maxLength: 3,
    }),
    deleter: fc.nat(),
  });

async function makeScene({ twist, second, place, depth, replyPolicy, isQuotable, ties }) {
  const names = ['rootAuthor', 'replier', 'reader', 'admin', 'suspended'];
  const [space, moderator, rootAuthor, replier, reader, admin, suspended] = await spaceWith(
    app,
    place.settings,
    ...names,
  );
  const s = { space, rootAuthor, replier, reader, admin, others: [reader, admin, moderator] };
  const tied = (tie) => s.others.filter((_it, at) => ties[at] === tie);
  await eachOf(tied('follows'), (it) => it.follow(rootAuthor));
  await eachOf(tied('followed'), (it) => rootAuthor.follow(it));
  const text = ['a root', ...tied('mentioned').map(({ handle }) => `@${handle}`)].join(' ');
  const { audience } = place;
  s.post = s.root = await rootAuthor.post(text, audience && { audience, spaceIds: [space.id] });
  for (let level = 0; level < depth; level++) s.post = await replier.reply(s.post, 'an answer');
  s.author = depth === 0 ? rootAuthor : replier;
  if (audience !== 'SPACE') await moderator.mark('repost', s.root);
  await rootAuthor.updatePost(s.root, { replyPolicy });
  await s.author.updatePost(s.post, { isQuotable });
  await app.staff.suspend(suspended);
  await ALL_TWISTS[twist](s);
  // It may not fit the place, or be ruled out by the first.
  if (second) await outcomeOf(ALL_TWISTS[second](s));
  const callers = {
    signedOut: app.signedOut,
    noAccount: await app.signIn('no account'),
    service: app.staff,
    staffWithNoAccount: await app.signIn('no account', { admin: true }),
    staff: await app.signIn(admin.subject, { admin: true }),
    suspended,
    rootAuthor,
    replier,
    reader,
    moderator,
  };
  return { sharer: moderator, callers, ...s };
}

const POST = `id can { ${ABILITIES.join(' ')} }`;
const READ = `query ($post: ID!, $root: ID!, $sharer: ID!) {
  post(id: $post) { ${POST} }
  feed { edges { node { ${POST} } } }
  thread: post(id: $root) { thread { edges { node { ${POST} } } } }
  repost: user(id: $sharer) { posts(reposts: true) { edges { node { ${POST} } } } } }`;

/** By way, the abilities that it shows. A caller with no account gets an error for the feed. */
async function abilitiesBy(client, { post, root, sharer }) {
  const { data } = await client.send(READ, { post: post.id, root: root.id, sharer: sharer.id });
  const canIn = (list) => list?.edges.find(({ node }) => node.id === post.id)?.node.can;
  const { feed, thread, repost } = data;
  return {
    post: data.post?.can,
    feed: canIn(feed),
    thread: canIn(thread?.thread),
    repost: canIn(repost?.posts),
  };
}

test('each mutation succeeds exactly if `can` says so', async () => {
  const [seen, ways] = [new Set(), new Set()];
  async function expectOutcome(name, ability, isAllowed, request) {
    expect(await outcomeOf(request), `${ability} by ${name}`).toMatch(isAllowed ? /^ok$/ : REFUSALS);
  }

  async function holds(scene) {
    const s = await makeScene(scene);
    const callers = await allAtOnce(Object.entries(s.callers), async ([name, client]) => {
      const shown = Object.entries(await abilitiesBy(client, s)).filter(([, can]) => can);
      const can = shown[0]?.[1];
      for (const [way, other] of shown) {
        expect(other, `${name} by ${way}`).toEqual(can);
        ways.add(way);
      }
      for (const [ability, isAllowed] of Object.entries(can ?? {}))
        seen.add(`${ability} ${String(isAllowed)}`);
      return { name, client, can };
    });
    await allAtOnce(callers, async ({ name, client, can }) => {
      for (const [ability, mutate] of Object.entries(MUTATIONS))
        await expectOutcome(name, ability, can?.[ability], mutate(client, s.post));
    });
    // The author of a thread may delete a reply that is hidden from them, so only those who see the post try this.
    const [allowed, refused] = [true, false].map((value) =>
      callers.filter(({ can }) => can?.delete === value),
    );
    for (const { name, client, can } of [...refused, allowed[scene.deleter % allowed.length]])
      await expectOutcome(name, 'delete', can.delete, client.deletePost(s.post));
  }

  const options = cases(1);
  for (const [at, twist] of Object.keys(ALL_TWISTS).entries())
    await fc.assert(fc.asyncProperty(fc.noBias(scenesWith(twist)), holds), {
      ...options,
      seed: options.seed * 100 + at,
    });
  expect(seen).toEqual(new Set(ABILITIES.flatMap((ability) => [`${ability} true`, `${ability} false`])));
  expect(ways).toEqual(new Set(['post', 'feed', 'thread', 'repost']));
}, 600_000);
