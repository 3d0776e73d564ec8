import type { Fragment } from '../fragments.ts';
import { problemOf, type Problem } from '../problem.ts';
import { useFanline, useValueOf } from '../provider.ts';
import { NO_DRAFT, type Attempt, type Draft } from './drafts.ts';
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

const isEmpty = ({ text, mediaIds, data }: Draft): boolean => text === '' && !mediaIds?.length && !data;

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
      if (state.value.isSending) return;
      const changed = { ...state.value.draft, ...changes };
      // Someone who clears the draft is starting another post, which must not replace one that did arrive.
      const isCleared = isEmpty(changed) && !isEmpty(state.value.draft);
      state.next({ draft: changed, attempt: isCleared ? undefined : state.value.attempt });
    },
    async send() {
      if (state.value.isSending) return undefined;
      try {
        const made = await sendAs(withContent(state.value.draft, state.value.attempt));
        await fanline.reread(replyToId ? ['replies', 'thread', 'posts'] : ['feed', 'posts']);
        state.next(NO_DRAFT);
        return made;
      } catch (cause) {
        state.next({ ...state.value, isSending: false, error: problemOf(cause) });
        return undefined;
      }
    },
    discard() {
      if (!state.value.isSending) state.next(NO_DRAFT);
    },
  };
}
