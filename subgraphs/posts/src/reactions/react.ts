import { badInput, defineRateLimit, REACTION_KIND, requireFinishedUpgrade } from '@fanline/platform';
import type { Config, Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { reactionAdded, reactionRemoved } from '../marks/events.ts';
import { addMark, defineMarkWrite, removeMark } from '../marks/write.ts';
import { parsePostId } from '../pipeline/key.ts';
import { requirePostFor } from '../posts/act.ts';
import type { VisiblePost } from '../visibility/rules.ts';

export const DEFAULT_REACTION = 'like';

export interface ReactionArgs {
  postId: string;
  kind?: string | null;
}

export function checkReactionKind({ REACTION_KINDS }: Config, given: string | null | undefined): string {
  const kind = given ?? DEFAULT_REACTION;
  if (!REACTION_KINDS.includes(kind))
    throw badInput('kind', `must be one of REACTION_KINDS: ${REACTION_KINDS.join(', ')}`);
  return kind;
}

const limit = defineRateLimit('reactions in a minute', 60, (config) => config.REACTIONS_PER_MINUTE);

const saveReaction = defineMarkWrite('react');

export async function react(context: Context, { postId, kind }: ReactionArgs): Promise<VisiblePost> {
  const { platform } = context;
  const me = await requireWriter(context);
  const checkedKind = checkReactionKind(platform.config, kind);
  await requireFinishedUpgrade(platform, 'A reaction');
  const post = await requirePostFor(context, me, parsePostId(postId));
  await addMark(context, me.id, post, {
    kind: checkedKind,
    limit,
    save: (before) => saveReaction(platform, before, { since: new Date(), event: reactionAdded, data: {} }),
  });
  return post;
}

/** It takes a kind that the operator has since dropped, too. */
export function unreact(context: Context, { postId, kind }: ReactionArgs): ReturnType<typeof removeMark> {
  const { platform } = context;
  const checkedKind =
    kind && REACTION_KIND.test(kind) ? kind : checkReactionKind(platform.config, kind ?? undefined);
  return removeMark(context, postId, checkedKind, (before) =>
    saveReaction(platform, before, { since: null, event: reactionRemoved, data: {} }),
  );
}
