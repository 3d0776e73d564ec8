// What the product must answer about spaces, given a model.
import { expect } from 'vitest';
import { ofSpace, texts } from '../support/client.ts';
import { blocked, seesProfile } from './accounts.ts';
import { ORDERS } from './lists.ts';
import { feedOfSpace, isListedIn } from './placements.ts';
import { sees } from './seeing.ts';

const STATES = ['MEMBER', 'REQUESTED', 'INVITED', 'BANNED'];

const textsOf = (posts) => posts?.map(({ text }) => text) ?? null;

/** What needs no worker. */
const AT_ONCE =
  'key reading posting joining isListed membership { state role inHomeFeed canPost } pinnedPosts { text }';

function atOnce(model, me, space) {
  const { key, reading, posting, joining, isListed } = space;
  const { state, role } = space.tieOf(me);
  const pinned = feedOfSpace(model, me, space)?.filter((post) => space.pins.has(post));
  return {
    key,
    reading,
    posting,
    joining,
    isListed,
    membership: {
      state,
      role,
      inHomeFeed: space.isInHomeOf(me),
      canPost: space.takesPostsOf(me) && !me.suspended,
    },
    pinnedPosts: textsOf(pinned)?.toSorted() ?? null,
  };
}

/** Pins are ordered by a clock, which a fault run sets back. */
const withSortedPins = (space) => ({ ...space, pinnedPosts: textsOf(space.pinnedPosts)?.toSorted() ?? null });

/** With work still on its way, a space's feed may lack the posts of others. */
export async function peekAtSpace({ model, attempt }, me, space) {
  if (me.mayLag) return;
  const got = await attempt(() =>
    me.client.viewSpace(space, `${AT_ONCE} feed(first: 100) { edges { node { text } } }`),
  );
  if (!space.isSeenBy(me)) return expect(got).toBeNull();
  const { feed, ...fields } = withSortedPins(got);
  expect(fields).toEqual(atOnce(model, me, space));
  const isDue = ({ author, text }) => author === me || texts(feed)?.includes(text);
  expect(texts(feed)).toEqual(textsOf(feedOfSpace(model, me, space)?.filter(isDue)));
}

function membersOf(me, space, state) {
  if (state === 'MEMBER' ? !space.has(me) : !space.isModeratedBy(me)) return null;
  const edges = space
    .accountsIn(state)
    .filter((other) => seesProfile(me, other) && (space.isModeratedBy(me) || !blocked(me, other)))
    .map((other) => ({ node: { handle: other.handle }, role: space.tieOf(other).role }));
  return { edges: edges.toReversed() };
}

const drained = (model, me, space) => ({
  ...atOnce(model, me, space),
  ...Object.fromEntries(STATES.map((state) => [state, membersOf(me, space, state)])),
  memberCount: space.accountsIn('MEMBER').length,
  postCount: space.isReadBy(me) ? model.posts.filter((post) => isListedIn(space, post)).length : null,
});

const eachState = (field, selection) =>
  STATES.map((state) => `${state}: ${field}(state: ${state}) { edges { ${selection} } }`).join(' ');

/** After draining. Each account reads each space in one of the orders. */
export async function compareSpaces({ model, attempt, seats, tag }, me, other, first) {
  const ids = model.spaces.map(({ id }) => id);
  const { nodes, user, followedTags, ...mine } = await attempt(() =>
    me.client.ask(
      `query ($ids: [ID!]!, $id: ID!) { followedTags user(id: $id) { pinnedPosts { text } } ${eachState('mySpaces', 'node { id }')}
        nodes(ids: $ids) { ... on Space { ${AT_ONCE} memberCount postCount ${eachState('members', 'node { handle } role')} } } }`,
      { ids, id: other.id },
    ),
  );
  expect(
    nodes.map((space) => space && withSortedPins(space)),
    'the spaces',
  ).toEqual(model.spaces.map((space) => (space.isSeenBy(me) ? drained(model, me, space) : null)));
  for (const state of STATES)
    expect(mine[state].edges.map(({ node }) => node.id).toSorted(), `mySpaces ${state}`).toEqual(
      model.spaces
        .flatMap((space) => (space.has(me, state) && space.isSeenBy(me) ? space.id : []))
        .toSorted(),
    );
  expect(followedTags).toEqual(me.followsTag ? [tag.slice(1)] : []);
  expect(textsOf(user?.pinnedPosts ?? []).toSorted(), "a profile's pins").toEqual(
    textsOf([...other.pins].filter((post) => sees(me, post))).toSorted(),
  );
  for (const [at, space] of model.spaces.filter((it) => it.isReadBy(me)).entries()) {
    const turn = seats.indexOf(me) + at + first;
    const [order, isByKind] = [ORDERS[turn % 3], turn % 4 === 0];
    const selection = ofSpace(space, 'feed', `order: ${order}${isByKind ? ', kinds: "post"' : ''}`);
    expect(await attempt(() => me.client.entries(selection, first)), selection).toEqual(
      textsOf(feedOfSpace(model, me, space, order).filter(({ kind }) => !isByKind || kind === 'post')),
    );
  }
}
