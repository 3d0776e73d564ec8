import { useMemo } from 'react';
import type { Fragment } from '../fragments.ts';
import { useFanline } from '../provider.ts';
import { mutedWordActions, type MutedWordActions } from './muted-words.ts';
import { postActions, type PostActions } from './posts.ts';
import { relationshipActions, type RelationshipActions } from './relationships.ts';

/** The fragment is what an edit reads back. */
export function usePostActions<Post>(post: Fragment<Post>): PostActions<Post> {
  const fanline = useFanline();
  return useMemo(() => postActions(fanline, post), [fanline, post]);
}

export function useAccountActions(): RelationshipActions & MutedWordActions {
  const fanline = useFanline();
  return useMemo(() => ({ ...relationshipActions(fanline), ...mutedWordActions(fanline) }), [fanline]);
}
