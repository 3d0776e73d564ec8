// Who may do what with a post. Taking something back, such as a reaction, is always allowed.
import { isSelfOrStaff } from '@fanline/users';
import { isForEveryone } from './audience.ts';
import { needsOf, type Rule } from './rule.ts';
import { ifVisible, NO_BLOCK_IN_THREAD, SEEING, THREAD_VISIBLE } from './seeing.ts';

export interface Condition extends Rule {
  /** What a caller who can see the post is told. Without it, the answer is that there is no such post. */
  refusal?: string;
}

/** Staff cannot act on a post that only their staff rights show them. */
const asAccount = (rule: Rule): Rule => ({
  ...rule,
  allows: (post, { id }) => rule.allows(post, { id, isStaff: false }),
});

const SEEN = asAccount({
  name: 'visible',
  needs: needsOf(SEEING),
  allows: (post, viewer) => ifVisible(post, viewer) !== null,
});

export const FOR_EVERYONE: Rule = { name: 'for everyone', allows: isForEveryone };

const OWN: Condition = {
  name: 'own',
  refusal: "The post is another account's",
  allows: ({ authorId }, viewer) => authorId === viewer.id,
};

/** Each action on a post, with the conditions that must all hold for it. */
export const DOING = {
  see: [SEEN],
  bookmark: [SEEN],
  react: [SEEN],
  quote: [SEEN],
  // An author sees their own reply in a thread that is hidden from them, and must not go on writing there.
  reply: [SEEN, asAccount(THREAD_VISIBLE)],
  repost: [
    SEEN,
    { ...FOR_EVERYONE, refusal: 'Only a PUBLIC post of a public account can be reposted, and no reply' },
  ],
  update: [OWN, SEEN],
  /** An update that changes what the post says. */
  edit: [
    OWN,
    SEEN,
    {
      ...NO_BLOCK_IN_THREAD,
      refusal: "A reply cannot be edited while there is a block with its thread's author",
    },
  ],
  // The post may be hidden from the caller, or be deleted already.
  delete: [
    {
      ...OWN,
      allows: (post, viewer) =>
        isSelfOrStaff(viewer, post.author) || (viewer.id !== null && post.rootAuthorId === viewer.id),
    },
  ],
} satisfies Record<string, Condition[]>;

export type Action = keyof typeof DOING;
