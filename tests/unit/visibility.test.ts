import { describe, expect, test } from 'vitest';
import { homeOf } from '../../subgraphs/feed/src/home/home.ts';
import { NO_MUTED_WORD } from '../../subgraphs/posts/src/muted-words/rule.ts';
import { ifVisible } from '../../subgraphs/posts/src/policy/seeing.ts';
import { noRelationship } from '../../subgraphs/users/src/relationships/relationship.ts';
import { canSeeProfile, isSuggestible } from '../../subgraphs/users/src/visibility/rules.ts';
import { FOLLOWING, REQUESTED } from '../../subgraphs/users/src/visibility/states.ts';

const [READER, AUTHOR] = [1n, 2n];
const NOW = 1000;
const FOLLOWED = { state: FOLLOWING };
const STAFF = { id: null, isStaff: true };
const SELF = { id: AUTHOR };

/** A stranger reads a live post of a public account, but for what the case says. */
function scene({ viewer, author, relationship, post } = {}) {
  const account = { id: AUTHOR, isPrivate: false, suspended: false, deleted: false, ...author };
  const reader = { id: READER, isStaff: false, ...viewer };
  return {
    viewer: reader,
    post: {
      authorId: AUTHOR,
      deletedAt: null,
      expiresAt: null,
      isExpired: false,
      audience: 0,
      moderation: 0,
      text: '',
      spaceIds: [],
      replyToId: null,
      rootAuthorId: null,
      repostId: null,
      quoteAuthorId: null,
      author: account,
      viewerId: reader.id,
      relationship: { ...noRelationship(READER, AUTHOR), ...relationship },
      now: NOW,
      repost: null,
      facts: new Map(),
      ...post,
    },
  };
}

describe('the policy', () => {
  const sees = (given) => ifVisible(scene(given).post, scene(given).viewer) !== null;

  test.each([
    ['a public post to a stranger', {}],
    ['a public post to a caller who is signed out', { viewer: { id: null } }],
    ["a private account's post to a follower", { author: { isPrivate: true }, relationship: FOLLOWED }],
    ["a muted account's post", { relationship: { mutedAt: new Date(0) } }],
    ["a private account's post to staff", { author: { isPrivate: true }, viewer: STAFF }],
    ["a suspended account's post to staff", { author: { suspended: true }, viewer: STAFF }],
    ["a suspended account's post to its author", { author: { suspended: true }, viewer: SELF }],
  ])('shows %s', (_title, given) => expect(sees(given)).toBe(true));

  test.each([
    ["a private account's post from a stranger", { author: { isPrivate: true } }],
    [
      "a private account's post from one who has only asked",
      { author: { isPrivate: true }, relationship: { state: REQUESTED } },
    ],
    ['a post from one who blocks its author', { relationship: { blockedAt: new Date(0) } }],
    ['a post from one whom its author blocks', { relationship: { blockedBy: true } }],
    ["a suspended account's post from a follower", { author: { suspended: true }, relationship: FOLLOWED }],
    ["a deleted account's post from staff", { author: { deleted: true }, viewer: STAFF }],
    ['a deleted post from staff', { post: { deletedAt: new Date(0) }, viewer: STAFF }],
    ['a deleted post from its author', { post: { deletedAt: new Date(0) }, viewer: SELF }],
  ])('hides %s', (_title, given) => expect(sees(given)).toBe(false));
});

test.each([
  ['a private account', true, { author: { isPrivate: true } }],
  ['an account that blocks the viewer', true, { relationship: { blockedBy: true } }],
  ['a suspended account', false, { author: { suspended: true } }],
  ['a deleted account, for staff', false, { author: { deleted: true }, viewer: STAFF }],
])('the profile of %s is shown: %s', (_title, expected, given) => {
  const { post, viewer } = scene(given);
  expect(canSeeProfile(viewer, post.author)).toBe(expected);
});

const mutedUntil = (ms) => ({ ...FOLLOWED, mutedAt: new Date(0), mutedUntil: ms && new Date(ms) });

test.each([
  ['a followed account', [], { relationship: FOLLOWED }],
  ['the reader', [], { viewer: SELF }],
  ['a stranger', ['own or followed'], {}],
  ['an account that was only asked', ['own or followed'], { relationship: { state: REQUESTED } }],
  ['an account that is muted for good', ['not muted'], { relationship: mutedUntil(null) }],
  ['an account that is muted for a moment more', ['not muted'], { relationship: mutedUntil(NOW + 1) }],
  ['an account whose mute has just ended', [], { relationship: mutedUntil(NOW) }],
])('in a home feed, a post by %s breaks the rules %j', (_title, broken, given) => {
  const { post, viewer } = scene(given);
  const rules = homeOf(viewer.id).rules.filter(
    (rule) => rule !== NO_MUTED_WORD && !rule.allows(post, viewer),
  );
  expect(rules.map((rule) => rule.name)).toEqual(broken);
});

test('only a live account with no tie to the viewer is suggested', () => {
  const suggests = (given) => isSuggestible(scene(given).post.author, scene(given).post.relationship, NOW);
  const ties = [
    FOLLOWED,
    { state: REQUESTED },
    { dismissed: true },
    { blockedBy: true },
    { mutedAt: new Date(0) },
  ];
  const ruledOut = [
    ...ties.map((relationship) => ({ relationship })),
    ...[{ suspended: true }, { deleted: true }, { id: READER }].map((author) => ({ author })),
  ];
  expect([suggests({}), ruledOut.filter(suggests)]).toEqual([true, []]);
});
