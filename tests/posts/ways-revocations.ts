// Each way of taking access to a post away, in a scene of ways-scenes.ts.
import { CHANNEL, PAGE, SECRET } from '../support/spaces.ts';
import { expireNow, FAR_OFF } from '../support/times.ts';
import { IN_PUBLIC, inSpace } from './ways-scenes.ts';

const INSIDERS = ['author', 'staff'];
const OTHERS = IN_PUBLIC.accounts.filter((name) => name !== 'author');
const EVERYONE = [...IN_PUBLIC.accounts, 'signedOut', 'staff'];
const FOLLOWERS = [...INSIDERS, 'friend', 'follower'];

const narrow = (audience) => (s) => s.author.updatePost(s.secret, { audience });
const each = (names, act) => (s) => Promise.all(names.map((name) => act(s[name], s)));
const removeSpace = (s) => s.staff.decide(s.space, 'REMOVE');

/** Of the author's post and reply. */
const WITHHOLDINGS = Object.entries({
  'a removal': (it, s) => s.staff.decide(it, 'REMOVE'),
  // While the scene's label stands, such an edit is refused.
  'a held edit': async (it, s) => {
    await s.staff.decide(it, 'RESTORE');
    await s.author.updatePost(it, { text: `${it.text} HOLD` });
  },
}).map(([name, act]) => ({
  name,
  steps: [each(['secret', 'secretReply'], act)],
  post: INSIDERS,
  reply: INSIDERS,
  isListed: false,
  isWithheld: true,
}));

/** Of both too. No worker has marked them as expired, so their time alone hides them. */
const EXPIRY = {
  expiresAt: FAR_OFF,
  steps: [each(['secret', 'secretReply'], (it, s) => expireNow(s.app, it))],
  post: INSIDERS,
  reply: INSIDERS,
  routed: [],
  isListed: false,
  isExpired: true,
};

/**
 * `post` and `reply` list who still sees the author's post, and the author's reply in the host's thread. `isPublic` says
 * whether the post is still for everyone, and `isReposted` whether the host's repost of it still holds. `isListed` says whether
 * the space still lists the post, and `isOpen` whether everyone reads the space. The home feeds of `routed` have a route to the post.
 */
const OF_PUBLIC_POST = [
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
    hidesRootFromAuthor: true,
  },
  {
    name: 'undoing the repost',
    steps: [(s) => s.host.mark('undoRepost', s.secret)],
    post: EVERYONE,
    isPublic: true,
  },
  {
    name: 'a suspension',
    steps: [(s) => s.staff.suspend(s.author)],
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
  {
    name: 'deleting the account',
    steps: [(s) => s.author.deleteAccount()],
    post: [],
    reply: [],
    isErased: true,
  },
  {
    name: 'leaving the page and unfollowing the tag',
    steps: [
      (s) => s.host.mark('undoRepost', s.secret),
      (s) => s.member.leave(s.space),
      (s) => s.tagFollower.followTag(s.author.handle, false),
    ],
    post: EVERYONE,
    isPublic: true,
    members: [],
    routed: FOLLOWERS,
  },
  {
    name: 'taking it out of the page',
    steps: [(s) => s.host.mark('undoRepost', s.secret), (s) => s.staff.takeOut(s.space, s.secret)],
    post: EVERYONE,
    isPublic: true,
    isListed: false,
    routed: [...FOLLOWERS, 'tagFollower'],
  },
  {
    name: 'closing the page to all but members',
    steps: [(s) => s.staff.updateSpace(s.space, { reading: 'MEMBERS' })],
    post: EVERYONE,
    isPublic: true,
    isReposted: true,
    isOpen: false,
  },
  ...WITHHOLDINGS,
  { name: 'expiry', ...EXPIRY },
  ...['secret', 'author'].map((target) => ({
    name: `a limit of the ${target}`,
    steps: [(s) => s.staff.decide(s[target], 'LIMIT')],
    post: EVERYONE,
    isPublic: true,
    isReposted: true,
    isLimited: true,
    isAuthorLimited: target === 'author',
    routed: [...FOLLOWERS, 'member'],
  })),
  {
    name: 'removing the page',
    steps: [(s) => s.host.mark('undoRepost', s.secret), removeSpace],
    post: EVERYONE,
    isPublic: true,
    isSpaceRemoved: true,
    isOpen: false,
    isFound: false,
    members: [],
    routed: [...FOLLOWERS, 'tagFollower'],
  },
  {
    name: 'turning quotes off',
    steps: [(s) => s.author.updatePost(s.secret, { isQuotable: false })],
    post: EVERYONE,
    isPublic: true,
    isReposted: true,
    hasQuotesOff: true,
  },
].map((revocation) => ({
  sort: IN_PUBLIC,
  reply: EVERYONE,
  isOpen: true,
  members: ['member'],
  routed: [...FOLLOWERS, 'member', 'tagFollower'],
  ...revocation,
}));

const [CLUB, OPEN] = [inSpace('MEMBERS'), inSpace('EVERYONE')];
const MEMBERS = ['author', 'owner', 'moderator', 'member'];
const INSIDE = [...MEMBERS, 'staff'];
const ANYONE = [...CLUB.accounts, 'signedOut', 'staff'];
const without = (names, name) => names.filter((other) => other !== name);

const set = (name, wanted) => (s) => s.owner.setMembership(s.space, s[name], wanted);
const change = (settings) => (s) => s.owner.updateSpace(s.space, settings);
const blockModerator = (s) => s.author.act('block', s.moderator);

/** These come first in each scene with a SPACE post. */
const DEPARTURES = [
  (s) => s.outsider.leave(s.space),
  set('requested', { state: 'NONE' }),
  (s) => s.requested.join(s.space),
  set('banned', { state: 'BANNED' }),
];

const OF_SPACE_POST = [
  { name: 'leaving, removal and a ban in a club', steps: [] },
  { name: 'those in a secret space', steps: [change({ ...SECRET, isListed: false })], isFound: false },
  {
    name: 'those in a page',
    sort: OPEN,
    steps: [change(PAGE)],
    post: ANYONE,
    isOpen: true,
    takesAnyReply: true,
  },
  { name: 'those in a channel', sort: OPEN, steps: [change(CHANNEL)], post: ANYONE, isOpen: true },
  { name: 'a change from EVERYONE to MEMBERS', sort: OPEN, steps: [change({ reading: 'MEMBERS' })] },
  {
    name: "the author's leaving",
    steps: [(s) => s.author.leave(s.space)],
    members: without(MEMBERS, 'author'),
    hidesRootFromAuthor: true,
  },
  {
    name: 'taking a SPACE post out',
    steps: [each(['secret', 'secretReply'], (it, s) => s.moderator.takeOut(s.space, it))],
    post: INSIDERS,
    isListed: false,
    isByModerator: true,
  },
  ...WITHHOLDINGS.map(({ name, ...revocation }) => ({ name: `${name} in a club`, ...revocation })),
  { name: 'expiry in a club', ...EXPIRY },
  {
    name: 'removing the space',
    sort: OPEN,
    steps: [removeSpace],
    post: [...INSIDERS, 'owner'],
    members: ['owner'],
    routed: [],
    isSpaceRemoved: true,
    isFound: false,
    hidesRootFromAuthor: true,
  },
  {
    name: 'deleting the space',
    steps: [(s) => s.owner.deleteSpace(s.space)],
    post: [],
    reply: INSIDERS,
    members: [],
    hidesRootFromAuthor: true,
    isSpaceGone: true,
  },
  {
    name: 'the author blocking a moderator and a member',
    steps: [blockModerator, (s) => s.author.act('block', s.member)],
    post: without(INSIDE, 'member'),
    pastBlock: 'moderator',
  },
  {
    name: 'demoting a moderator whom the author blocks',
    steps: [blockModerator, set('moderator', { role: 'MEMBER' })],
    post: without(INSIDE, 'moderator'),
  },
].map(({ steps, post = INSIDE, members = MEMBERS, ...revocation }) => ({
  sort: CLUB,
  steps: [...DEPARTURES, ...steps],
  post,
  reply: post,
  members,
  routed: revocation.isListed === false ? [] : members,
  ...revocation,
}));

export const REVOCATIONS = [...OF_PUBLIC_POST, ...OF_SPACE_POST];

/** What holds for one viewer after a revocation. */
export function factsOf(revocation, name) {
  const { sort, post, reply, members, routed, pastBlock } = revocation;
  return {
    isListed: true,
    isFound: true,
    ...revocation,
    name,
    isSpacePost: sort.isSpacePost,
    hasAccount: sort.accounts.includes(name),
    seesPost: post.includes(name),
    seesReply: reply.includes(name),
    isMember: members.includes(name),
    hasRoute: routed.includes(name) && name !== pastBlock,
    isPastBlock: name === pastBlock,
  };
}
