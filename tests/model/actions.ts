import fc from 'fast-check';

export const WORLD_SIZE = 6;
const IN_SPACES = {
  placedPost: 24,
  inSpace: 24,
  peekAtSpace: 6,
  join: 12,
  leave: 3,
  invite: 4,
  accept: 5,
  remove: 3,
  ban: 3,
  giveRole: 5,
  blockInSpace: 1,
  takeOut: 4,
  pin: 3,
  pinOwn: 2,
  followTag: 4,
  updateSpace: 4,
  newSpace: 1,
};
const IN_MODERATION = { dispute: 8, disputeInSpace: 5, checkedPost: 6, terms: 4, endOfDecision: 1 };
const IN_CONTENT = { vote: 12, reactTwice: 10, attach: 5, expire: 7, closePoll: 2 };
const WEIGHTS = {
  ...IN_CONTENT,
  ...IN_SPACES,
  ...IN_MODERATION,
  notify: 16,
  post: 60,
  reply: 24,
  repost: 24,
  undoRepost: 4,
  react: 20,
  unreact: 4,
  bookmark: 8,
  unbookmark: 3,
  closeFriend: 6,
  audience: 4,
  rename: 1,
  read: 40,
  peek: 10,
  forYou: 3,
  follow: 22,
  updateFollow: 14,
  unfollow: 4,
  acceptFollowRequest: 5,
  removeFollower: 2,
  block: 1,
  unblock: 4,
  mute: 3,
  unmute: 4,
  listed: 16,
  newList: 1,
  muteWord: 5,
  inboxSetting: 5,
  muteThread: 4,
  privacy: 4,
  suspension: 3,
  edit: 4,
  deletePost: 8,
  deleteAccount: 1,
};

const actionsWith = (weights) =>
  fc.record({
    kind: fc.oneof(
      ...Object.entries(weights).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })),
    ),
    who: fc.nat(WORLD_SIZE - 1),
    step: fc.integer({ min: 1, max: WORLD_SIZE - 1 }),
    number: fc.nat(999),
    dice: fc.maxSafeNat(),
  });

export const actions = actionsWith(WEIGHTS);

export const moderationActions = actionsWith({ ...IN_MODERATION, dispute: 12, disputeInSpace: 12, read: 4 });

// The mixes for racing clients. Each has far more of some actions that conflict, so that a short race brings them together.

export const followsAndPosts = actionsWith({
  follow: 4,
  updateFollow: 2,
  unfollow: 1,
  removeFollower: 1,
  acceptFollowRequest: 1,
  mute: 1,
  unmute: 1,
  blockAndUnblock: 1,
  privateAndBack: 1,
  post: 4,
  deletePost: 1,
  read: 3,
});

export const spaceActions = actionsWith({
  ...IN_SPACES,
  disputeInSpace: 5,
  vote: 3,
  reactTwice: 6,
  expire: 4,
  leave: 10,
  pin: 8,
  giveRole: 10,
  newSpace: 2,
  post: 12,
  read: 12,
  unblock: 6,
  unreact: 4,
  deletePost: 4,
  suspension: 2,
  deleteAccount: 2,
});

const CONFLICTING = {
  ...WEIGHTS,
  notify: 0,
  twoVotesAtOnce: 16,
  upAndDownAtOnce: 16,
  follow: 80,
  unfollow: 12,
  acceptFollowRequest: 16,
  removeFollower: 8,
  block: 20,
  unblock: 60,
  privacy: 32,
};

export const conflictingActions = actionsWith({
  ...CONFLICTING,
  suspension: 0,
  dispute: 0,
  deleteAccount: 0,
});

export const accountChanges = actionsWith({
  ...CONFLICTING,
  suspension: 16,
  dispute: 30,
  rename: 24,
  deleteAccount: 10,
});
