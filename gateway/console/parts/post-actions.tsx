import { useState, type ReactNode } from 'react';
import type { Ask } from '../api.ts';
import { Confirmed } from './confirm.tsx';
import { Loaded } from './loaded.tsx';
import { DECIDE, MODERATED, useReasons, type Moderated } from './moderation.tsx';
import type { Post } from './post.tsx';

const DECIDED = `query ($id: ID!) { post(id: $id) { ${MODERATED} } }`;

/** One short paragraph, so that the question above it stays in view. */
const Excerpt = ({ post: { text } }: { post: Post }): ReactNode =>
  text && <blockquote dir="auto">{text.replace(/\s+/g, ' ').replace(/(?<=^.{280}).+/su, '…')}</blockquote>;

const questionOf = (verb: string, { isReply, author }: Post): string =>
  `${verb} this ${isReply ? 'reply' : 'post'} by @${author.handle}?`;

function Reason({ value, onChange }: { value: string; onChange: (reason: string) => void }): ReactNode {
  return (
    <Loaded answer={useReasons()}>
      {(reasons) => (
        <label>
          Reason
          <select required value={value} onChange={({ target }) => onChange(target.value)}>
            <option value="">Choose one</option>
            {reasons.map((reason) => (
              <option key={reason}>{reason}</option>
            ))}
          </select>
        </label>
      )}
    </Loaded>
  );
}

export function Remove({ post, onDone }: { post: Post; onDone: (now: Moderated | null) => void }): ReactNode {
  const [reason, setReason] = useState('');
  const isRemoved = post.moderation.state === 'REMOVED';
  const verb = isRemoved ? 'Restore' : 'Remove';
  async function run(ask: Ask): Promise<Moderated | null> {
    const decision = isRemoved ? { action: 'RESTORE' } : { action: 'REMOVE', reason };
    await ask(DECIDE, { input: { targetId: post.id, ...decision } });
    return (await ask<{ post: Moderated | null }>(DECIDED, { id: post.id })).post;
  }
  return (
    <Confirmed
      action={verb}
      question={questionOf(verb, post)}
      isHarmless={isRemoved}
      run={run}
      onDone={onDone}
    >
      <Excerpt post={post} />
      {isRemoved ? (
        <p>It shows again at once, without any limit or label from moderators.</p>
      ) : (
        <>
          <p>It is hidden from others at once, and you can restore it. Its author is told, and may appeal.</p>
          <Reason value={reason} onChange={setReason} />
        </>
      )}
    </Confirmed>
  );
}

export const Delete = ({ post, onDone }: { post: Post; onDone: () => void }): ReactNode => (
  <Confirmed
    action="Delete"
    question={questionOf('Delete', post)}
    run={(ask) => ask('mutation ($id: ID!) { deletePost(id: $id) { deletedId } }', { id: post.id })}
    onDone={onDone}
  >
    <Excerpt post={post} />
    <p>
      Its content is erased for good.{' '}
      {post.isReply ? 'The replies below it stay.' : 'Its replies and reposts are hidden with it.'}
    </p>
  </Confirmed>
);
