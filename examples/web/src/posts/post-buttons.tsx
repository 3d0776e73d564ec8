import { usePostActions } from 'fanline/react';
import { Heart, MessageCircle, Pencil, Quote, Repeat2, Trash2 } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Button } from '../parts/button.tsx';
import { Confirm, Dialog } from '../parts/dialog.tsx';
import { short } from '../parts/numbers.ts';
import { postPath } from '../paths.ts';
import { useMe } from '../shell/me.ts';
import { focusHeading } from '../shell/place.tsx';
import { useReport } from '../shell/toasts.tsx';
import { Composer } from './composer.tsx';
import { EditDialog } from './edit-dialog.tsx';
import { POST, type Post } from './fragment.ts';

const ICON = 18;

/** A screen reader hears the name and then the count. */
const Count = ({ name, count }: { name: string; count: number }): ReactNode => (
  <>
    <span className="unseen">{name}</span> {count > 0 && short(count)}
  </>
);

/** Like is always offered. Any other of the operator's REACTION_KINDS shows once someone has given it. */
function Reactions({ post }: { post: Post }): ReactNode {
  const { react, unreact } = usePostActions(POST);
  const report = useReport();
  const counts = new Map([
    ['like', 0],
    ...post.reactionCounts.map(({ kind, count }) => [kind, count] as const),
  ]);
  return [...counts].map(([kind, count]) => {
    const isGiven = post.myReactions.includes(kind);
    return (
      <Button
        key={kind}
        className="like"
        aria-pressed={isGiven}
        onClick={() => report((isGiven ? unreact : react)(post.id, kind))}
      >
        {kind === 'like' ? <Heart size={ICON} /> : kind}
        <Count name={kind === 'like' ? 'Like' : ''} count={count} />
      </Button>
    );
  });
}

/** `isHost` is for the author of a thread's root, who may delete any reply in it. */
export function PostButtons({ post, isHost }: { post: Post; isHost?: boolean }): ReactNode {
  const { repost, undoRepost, deletePost } = usePostActions(POST);
  const report = useReport();
  const buttons = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState<'quote' | 'edit' | 'delete'>();
  const close = (): void => setOpen(undefined);
  const isMine = useMe().id === post.author.id;
  const mayRepost =
    post.repostedByMe || (post.audience === 'PUBLIC' && !post.author.isPrivate && !post.isReply);

  function remove(): void {
    // The button that had the focus goes with the post, so the focus moves to the row beside it.
    const row = buttons.current?.closest('[data-row]');
    const neighbour = (row?.nextElementSibling ?? row?.previousElementSibling) as
      HTMLElement | null | undefined;
    report(deletePost(post.id), 'The post is deleted.');
    setTimeout(() => (neighbour ? neighbour.focus({ preventScroll: true }) : focusHeading()));
  }

  return (
    <>
      <div className="post-buttons" ref={buttons}>
        <Link to={postPath(post.id)}>
          <MessageCircle size={ICON} />
          <Count name="Replies" count={post.replyCount} />
        </Link>
        <Button
          className="repost"
          aria-pressed={post.repostedByMe}
          isOff={!mayRepost}
          title={mayRepost ? undefined : 'Only a public post can be reposted'}
          onClick={() => report((post.repostedByMe ? undoRepost : repost)(post.id))}
        >
          <Repeat2 size={ICON} />
          <Count name="Repost" count={post.repostCount} />
        </Button>
        <Reactions post={post} />
        <Button aria-label="Quote" title="Quote" onClick={() => setOpen('quote')}>
          <Quote size={ICON - 2} />
        </Button>
        <span className="owner">
          {isMine && (
            <Button aria-label="Edit" title="Edit" onClick={() => setOpen('edit')}>
              <Pencil size={ICON - 2} />
            </Button>
          )}
          {(isMine || isHost) && (
            <Button aria-label="Delete" title="Delete" onClick={() => setOpen('delete')}>
              <Trash2 size={ICON - 2} />
            </Button>
          )}
        </span>
      </div>
      {open === 'quote' && (
        <Dialog title="Quote post" onClose={close}>
          <Composer quote={post} onSent={close} />
        </Dialog>
      )}
      {open === 'edit' && <EditDialog post={post} onClose={close} />}
      {open === 'delete' && (
        <Confirm title="Delete this post?" action="Delete" onConfirm={remove} onClose={close}>
          {post.isReply ? 'This cannot be undone.' : 'Its replies go with it. This cannot be undone.'}
        </Confirm>
      )}
    </>
  );
}
