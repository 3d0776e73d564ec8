import { useState, type ReactNode } from 'react';
import { linkTo } from '../route.ts';
import { Confirmed } from './confirm.tsx';
import { PERSON, PersonLink, type Person } from './person.tsx';
import { takeFocus } from './title.tsx';
import { AppData, MediaLink, UserText, type Media } from './user-content.tsx';
import { Badge, counted, Time } from './values.tsx';

const AUDIENCES = {
  PUBLIC: null,
  FOLLOWERS: 'Followers',
  CLOSE_FRIENDS: 'Close friends',
  ONLY_ME: 'Only me',
  SPACE: 'Space',
};

export interface Post {
  id: string;
  author: Person;
  text: string;
  media: Media[];
  data: object | null;
  kind: string;
  audience: keyof typeof AUDIENCES;
  createdAt: string;
  editedAt: string | null;
  isReply: boolean;
  replyTo: { id: string; author: { handle: string } } | null;
  isQuote: boolean;
  quoted: { id: string; text: string; author: { handle: string } } | null;
  /** An added subgraph may answer the three counts in Fanline's place, and with null. */
  replyCount: number | null;
  repostCount: number | null;
  reactionCounts: { kind: string; count: number }[] | null;
}

export const POST = `id author { ${PERSON} } text media { mediaId url } data kind audience createdAt editedAt
  isReply replyTo { id author { handle } } isQuote quoted { id text author { handle } }
  replyCount repostCount reactionCounts { kind count }`;

const Other = ({ verb, post }: { verb: string; post: Post['replyTo'] }): ReactNode => (
  <p className="quiet">
    {verb}{' '}
    {post ? (
      <a href={linkTo(`posts/${post.id}`)}>
        a post by @<bdi>{post.author.handle}</bdi>
      </a>
    ) : (
      'a deleted post'
    )}
  </p>
);

/** One short paragraph, so that the question above it stays in view. */
const excerptOf = (text: string): string => text.replace(/\s+/g, ' ').replace(/(?<=^.{280}).+/su, '…');

function Delete({ post, onDone }: { post: Post; onDone: () => void }): ReactNode {
  return (
    <Confirmed
      action="Delete"
      question={`Delete this ${post.isReply ? 'reply' : 'post'} by @${post.author.handle}?`}
      run={(ask) => ask('mutation ($id: ID!) { deletePost(id: $id) { deletedId } }', { id: post.id })}
      onDone={onDone}
    >
      {post.text && <blockquote dir="auto">{excerptOf(post.text)}</blockquote>}
      <p>
        Its content is erased for good.{' '}
        {post.isReply ? 'The replies below it stay.' : 'Its replies and reposts are hidden with it.'}
      </p>
    </Confirmed>
  );
}

export function PostCard({ post }: { post: Post }): ReactNode {
  const [isDeleted, setIsDeleted] = useState(false);
  // The row stays, so that no other post takes its place under the pointer.
  if (isDeleted)
    return (
      <p className="notice" data-tone="good" tabIndex={-1} ref={takeFocus}>
        The post by @{post.author.handle} is deleted.
      </p>
    );
  const counts = [
    post.replyCount !== null && counted(post.replyCount, 'reply', 'replies'),
    post.repostCount !== null && counted(post.repostCount, 'repost'),
    ...(post.reactionCounts ?? []).map(({ kind, count }) => `${count.toLocaleString('en')} × ${kind}`),
  ];
  return (
    <article className="stack" aria-label={`Post by @${post.author.handle}`}>
      <div className="line">
        <PersonLink person={post.author} />
        {post.audience !== 'PUBLIC' && <Badge tone="warning">{AUDIENCES[post.audience]}</Badge>}
        {post.kind !== 'post' && <Badge>{post.kind}</Badge>}
        {post.editedAt && <Badge>Edited</Badge>}
        <a className="quiet end" href={linkTo(`posts/${post.id}`)}>
          <Time at={post.createdAt} />
        </a>
      </div>
      {post.isReply && <Other verb="Answers" post={post.replyTo} />}
      <UserText text={post.text} />
      {post.media.map((media, index) => (
        <p key={index} className="quiet">
          Media: <MediaLink media={media} />
        </p>
      ))}
      {post.isQuote && (
        <blockquote>
          <Other verb="Quotes" post={post.quoted} />
          <UserText text={post.quoted?.text ?? ''} />
        </blockquote>
      )}
      <AppData data={post.data} />
      <div className="line">
        <span className="quiet">{counts.filter(Boolean).join(' · ')}</span>
        <span className="actions end">
          <a href={linkTo('explain', { post: post.id })}>Explain</a>
          <Delete post={post} onDone={() => setIsDeleted(true)} />
        </span>
      </div>
    </article>
  );
}
