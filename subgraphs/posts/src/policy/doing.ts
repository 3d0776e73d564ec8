// Who may do what with a post. Taking something back, such as a reaction, is always allowed.
import {
  BANNED,
  canPostIn,
  canReplyIn,
  isBlockedEitherWay,
  isSelfOrStaff,
  type Access,
} from '@fanline/users';
import { isReply } from '../hydration/post.ts';
import { isForEveryone } from './audience.ts';
import { isWithheld } from './moderation.ts';
import { placesOf } from './placement.ts';
import { REPLY_POLICY_ALLOWS } from './replying.ts';
import { needsOf, type Rule } from './rule.ts';
import {
  ifVisible,
  mayReadItsSpace,
  NO_BLOCK_IN_THREAD,
  NOT_WITHHELD,
  rootOf,
  SEEING,
  spaceOf,
  THREAD_VISIBLE,
} from './seeing.ts';

export interface Condition extends Rule {
  /** What a caller who can see the post is told. Without it, the answer is that there is no such post. */
  refusal?: string;
}

/** Staff cannot act on a post that only their staff rights show them. */
const asAccount = (rule: Rule): Rule => ({
  ...rule,
  allows: (post, { id }) => rule.allows(post, { id, isStaff: false }),
});

export const SEEN = asAccount({
  name: 'visible',
  needs: needsOf(SEEING),
  allows: (post, viewer) => ifVisible(post, viewer) !== null,
});

const OWN: Condition = {
  name: 'own',
  refusal: "The post is another account's",
  allows: ({ authorId }, viewer) => authorId === viewer.id,
};

// The conditions about spaces read only facts that SEEN has loaded.

/** A ban holds for a space's own posts, and for those that it lists. But only a post's author may learn that a space for members lists it. */
const NOT_BANNED: Condition = {
  name: 'not banned',
  refusal: "The caller is banned from the post's space",
  allows(post, viewer) {
    const root = rootOf(post);
    const isKnown = ({ space }: Access): boolean =>
      space.reading === 'EVERYONE' || root.authorId === viewer.id;
    return (
      spaceOf(post)?.state !== BANNED && !placesOf(root).some((it) => it.state === BANNED && isKnown(it))
    );
  },
};

/** A moderator sees past a block in order to moderate, and for nothing else. */
const NO_BLOCK_IN_SPACE: Condition = {
  name: 'no block',
  refusal: 'A block stands between the two accounts',
  allows: (post) => !spaceOf(post) || ![post, rootOf(post)].some((it) => isBlockedEitherWay(it.relationship)),
};

const MAY_REPLY_IN_SPACE: Condition = {
  name: 'may reply in its space',
  refusal: 'Only members of the space may reply',
  allows(post) {
    const access = spaceOf(post);
    return !access || canReplyIn(access);
  },
};

const MAY_STILL_WRITE_IN_SPACE: Condition = {
  name: 'may write in its space',
  refusal: 'Only one who may still write in the space can edit a post there',
  allows(post) {
    const access = spaceOf(post);
    return !access || (isReply(post) ? canReplyIn : canPostIn)(access);
  },
};

const THREAD_NOT_WITHHELD: Condition = {
  name: NOT_WITHHELD.name,
  refusal: 'The post is held or has been removed',
  allows: (post) => !isWithheld(post) && !isWithheld(rootOf(post)),
};

const QUOTABLE: Condition = {
  name: 'quotable',
  refusal: "The post's author has turned quotes off",
  allows: ({ isQuotable, authorId }, viewer) => isQuotable || authorId === viewer.id,
};

export const CANNOT_EDIT_WITHHELD = 'A post cannot be edited while it is held or removed';

/** Each action on a post, with the conditions that must all hold for it. */
export const DOING = {
  see: [SEEN],
  bookmark: [SEEN],
  /** Voting in its poll, too. */
  react: [SEEN, NOT_BANNED, NO_BLOCK_IN_SPACE],
  quote: [SEEN, NO_BLOCK_IN_SPACE, QUOTABLE],
  // An author sees their own reply in a thread that is hidden from them, and must not go on writing there.
  reply: [
    SEEN,
    asAccount(THREAD_VISIBLE),
    THREAD_NOT_WITHHELD,
    NOT_BANNED,
    NO_BLOCK_IN_SPACE,
    MAY_REPLY_IN_SPACE,
    { ...REPLY_POLICY_ALLOWS, refusal: "The thread's author has limited who may reply" },
  ],
  repost: [
    SEEN,
    {
      name: 'for everyone',
      refusal: 'Only a PUBLIC post of a public account can be reposted, and no reply',
      allows: isForEveryone,
    },
  ],
  update: [OWN, SEEN],
  /** An update that changes what the post says, or shows it to more people. */
  edit: [
    OWN,
    SEEN,
    // Otherwise a moderator would let through what nobody has read.
    { ...NOT_WITHHELD, refusal: CANNOT_EDIT_WITHHELD },
    {
      ...NO_BLOCK_IN_THREAD,
      refusal: "A reply cannot be edited while there is a block with its thread's author",
    },
    NOT_BANNED,
    MAY_STILL_WRITE_IN_SPACE,
  ],
  // The post may be hidden from the caller, or be deleted already.
  delete: [
    {
      ...OWN,
      allows: (post, viewer) =>
        isSelfOrStaff(viewer, post.author) ||
        (viewer.id !== null && post.rootAuthorId === viewer.id && mayReadItsSpace(post, viewer)),
    },
  ],
} satisfies Record<string, Condition[]>;

export type Action = keyof typeof DOING;
