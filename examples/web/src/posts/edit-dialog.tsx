import { usePostActions, type PostChanges } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../parts/dialog.tsx';
import { Editor } from './editor.tsx';
import { POST, type Post } from './fragment.ts';

/**
 * It stays open until the edit is saved, so that a failure loses no typing. Only what was changed is sent, so that an old
 * tab cannot widen an audience that has been narrowed since.
 */
export function EditDialog({ post, onClose }: { post: Post; onClose: () => void }): ReactNode {
  const { updatePost } = usePostActions(POST);
  const [changes, setChanges] = useState<PostChanges>({});
  const audience = post.audience === 'SPACE' ? undefined : post.audience;
  const draft = { text: post.text, audience, ...changes };
  const [{ isSending, error }, setOutcome] = useState<{ isSending: boolean; error?: unknown }>({
    isSending: false,
  });
  function save(): void {
    setOutcome({ isSending: true });
    updatePost(post.id, changes).then(onClose, (cause: unknown) =>
      setOutcome({ isSending: false, error: cause }),
    );
  }
  return (
    <Dialog title="Edit post" onClose={onClose}>
      <Editor
        label="Text"
        action="Save"
        {...{ draft, isSending, error }}
        change={(more) => setChanges({ ...changes, ...more })}
        onSend={save}
        hasAudience={!post.isReply && audience !== undefined}
        mayBeBlank={post.isQuote || post.data !== null || post.media.length > 0}
      />
    </Dialog>
  );
}
