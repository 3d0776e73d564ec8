import { useComposer } from 'fanline/react';
import type { ReactNode } from 'react';
import { useAnnounce } from '../shell/toasts.tsx';
import { Quote } from './byline.tsx';
import { Editor } from './editor.tsx';
import { POST, type PostContent } from './fragment.ts';

const WORDS = {
  post: { label: 'New post', placeholder: 'What is new?', action: 'Post' },
  reply: { label: 'Your reply', placeholder: 'Write a reply', action: 'Reply' },
  quote: { label: 'Your comment', placeholder: 'Add a comment', action: 'Post' },
};

export function Composer(props: {
  replyTo?: PostContent;
  quote?: PostContent;
  onSent?: () => void;
}): ReactNode {
  const { replyTo, quote, onSent } = props;
  const { draft, change, send, isSending, error } = useComposer(POST, {
    replyToId: replyTo?.id,
    quoteId: quote?.id,
  });
  const announce = useAnnounce();
  async function sendAndTell(): Promise<void> {
    if (!(await send())) return;
    announce(replyTo ? 'Your reply is sent.' : 'Your post is sent.');
    onSent?.();
  }
  return (
    <Editor
      {...WORDS[replyTo ? 'reply' : quote ? 'quote' : 'post']}
      {...{ draft, change, isSending, error }}
      onSend={() => void sendAndTell()}
      hasAudience={!replyTo}
      mayBeBlank={Boolean(quote)}
    >
      {quote && <Quote post={quote} />}
    </Editor>
  );
}
