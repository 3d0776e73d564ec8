import { defineRateLimit } from '@fanline/platform';
import type { Context, Platform } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { reactionAdded, reactionRemoved } from '../marks/events.ts';
import { addMark, defineMarkWrite, removeMark, type Mark } from '../marks/write.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo } from '../posts/act.ts';
import { checkAnyReactionKind, checkReactionKind } from './kinds.ts';

export interface ReactionArgs {
  postId: string;
  kind?: string | null;
}

const limit = defineRateLimit('reactions in a minute', 60, (config) => config.REACTIONS_PER_MINUTE);

const save = defineMarkWrite('react');

/** A `since` of null takes the reaction back. It answers false if the row is no longer as in `before`. */
export const saveReaction = (platform: Platform, before: Mark, since: Date | null): Promise<boolean> =>
  save(platform, before, { since, event: since ? reactionAdded : reactionRemoved, data: {} });

export async function react(context: Context, { postId, kind }: ReactionArgs): Promise<VisiblePost> {
  const { platform } = context;
  const me = await requireWriter(context);
  const checkedKind = checkReactionKind(platform.config, kind);
  const post = await requirePostTo(context, 'react', parsePostId(postId));
  await addMark(context, me.id, post, {
    kind: checkedKind,
    limit,
    save: (before) => saveReaction(platform, before, new Date()),
  });
  return post;
}

/** It takes a kind that the operator has since dropped, too. */
export function unreact(context: Context, { postId, kind }: ReactionArgs): ReturnType<typeof removeMark> {
  const { platform } = context;
  const checkedKind = checkAnyReactionKind(platform.config, kind);
  return removeMark(context, postId, checkedKind, (before) => saveReaction(platform, before, null));
}
