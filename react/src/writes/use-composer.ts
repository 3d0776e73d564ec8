import type { Fragment } from '../fragments.ts';
import { problemOf, type Problem } from '../problem.ts';
import { useFanline, useValueOf } from '../provider.ts';
import { changed, emptied, type Attempt, type Draft } from './drafts.ts';
import { publish, type Placement } from './publish.ts';

export interface Composer<Post> {
  draft: Draft;
  /** Does nothing while the draft is being sent. */
  change: (changes: Partial<Draft>) => void;
  /** Gives the post, or undefined with the cause in `error`. The draft stays until it is a post. */
  send: () => Promise<Post | undefined>;
  discard: () => void;
  isSending: boolean;
  error: Problem | undefined;
}

/** It need only differ from the author's others. `crypto.randomUUID` is missing on plain HTTP and in React Native. */
const newClientId = (): string => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

function withContent(draft: Draft, attempt?: Attempt): Attempt {
  const { clientId, contents } = attempt ?? { clientId: newClientId(), contents: [] };
  return { clientId, contents: [...new Set([...contents, JSON.stringify(draft)])] };
}

/** The draft of a post, a reply or a quote. Each placement has one of its own. */
export function useComposer<Post>(
  post: Fragment<Post>,
  { replyToId, quoteId, kind }: Placement = {},
): Composer<Post> {
  const fanline = useFanline();
  const state = fanline.drafts.named([replyToId, quoteId, kind].join());
  const { draft, isSending = false, error } = useValueOf(state);

  async function sendAs(attempt: Attempt): Promise<Post> {
    state.next({ draft: state.value.draft, attempt, isSending: true });
    const made = await publish(fanline, post, { replyToId, quoteId, kind }, state.value.draft, attempt);
    return made ?? sendAs(withContent(state.value.draft));
  }

  return {
    draft,
    isSending,
    error,
    change(changes) {
      if (!state.value.isSending) state.next(changed(state.value, changes));
    },
    async send() {
      if (state.value.isSending) return undefined;
      try {
        const made = await sendAs(withContent(state.value.draft, state.value.attempt));
        // The draft goes before the lists are read, so that a reload meanwhile cannot bring it back.
        state.next({ ...emptied(state.value), isSending: true });
        await fanline.reread(replyToId ? ['replies', 'thread', 'posts'] : ['feed', 'posts']);
        state.next(emptied(state.value));
        return made;
      } catch (cause) {
        state.next({ ...state.value, isSending: false, error: problemOf(cause) });
        return undefined;
      }
    },
    discard() {
      if (!state.value.isSending) state.next(emptied(state.value));
    },
  };
}
