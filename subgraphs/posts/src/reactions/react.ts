import { defineRateLimit, type Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { reactionAdded, reactionRemoved } from '../marks/events.ts';
import { kindsOf } from '../marks/settings.ts';
import { choosing, writeMarks } from '../marks/write.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo, undoOnPost, type Undone } from '../posts/act.ts';
import { checkAnyReactionKind, checkReactionKind } from './kinds.ts';

export interface ReactionArgs {
  postId: string;
  kind?: string | null;
}

export const reactionsPerMinute = defineRateLimit(
  'reactions in a minute',
  60,
  (config) => config.REACTIONS_PER_MINUTE,
);

export async function react(context: Context, args: ReactionArgs): Promise<VisiblePost> {
  const { platform } = context;
  const { id: userId } = await requireWriter(context);
  const kind = checkReactionKind(platform.config, args.kind);
  const post = await requirePostTo(context, 'react', parsePostId(args.postId));
  const { exclusive } = kindsOf(platform.config);
  const isReplaced = (other: string): boolean => exclusive.includes(kind) && exclusive.includes(other);
  await writeMarks(platform, {
    userId,
    post,
    plan: choosing(kind, isReplaced, [reactionAdded, reactionRemoved]),
    beforeAdding: () => reactionsPerMinute(context, String(userId)),
  });
  return post;
}

/** It takes a kind that the operator has since dropped, too. */
export function unreact(context: Context, args: ReactionArgs): Promise<Undone> {
  const kind = checkAnyReactionKind(context.platform.config, args.kind);
  const plan = choosing(null, (other) => other === kind, [reactionAdded, reactionRemoved]);
  return undoOnPost(context, args.postId, (userId, post) =>
    writeMarks(context.platform, { userId, post, plan }),
  );
}
