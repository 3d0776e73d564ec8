import { useState, type ReactNode } from 'react';
import { linkTo } from '../route.ts';
import { CaseLink, MODERATED, Standing, type Moderated } from './moderation.tsx';
import { PERSON, PersonLink, type Person } from './person.tsx';
import { Delete, Remove } from './post-actions.tsx';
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

export interface Post extends Moderated {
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
  replyCount repostCount reactionCounts { kind count } ${MODERATED}`;

export const Audience = ({ of }: { of: Post['audience'] }): ReactNode =>
  of !== 'PUBLIC' && <Badge tone="warning">{AUDIENCES[of]}</Badge>;

interface OtherProps {
  verb: string;
  post?: { id: string; text?: string; author: { handle: string } } | null;
}

/** The post that another answers or quotes. */
export const Other = ({ verb, post }: OtherProps): ReactNode => (
  <blockquote>
    <p className="quiet">
      {verb}{' '}
      {post ? (
        <a href={linkTo(`posts/${post.id}`)}>
          a post by @<bdi>{post.author.handle}</bdi>
        </a>
      ) : (
        'a post that is deleted or cannot be shown'
      )}
    </p>
    <UserText text={post?.text ?? ''} />
  </blockquote>
);

export function PostCard({ post: read }: { post: Post }): ReactNode {
  const [change, setChange] = useState<{ of: Post; now: Moderated | null }>();
  const post = change?.of === read ? { ...read, ...change.now } : read;
  // The row stays, so that no other post takes its place under the pointer.
  if (change?.now === null)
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
        <Audience of={post.audience} />
        {post.kind !== 'post' && <Badge>{post.kind}</Badge>}
        {post.editedAt && <Badge>Edited</Badge>}
        <a className="quiet end" href={linkTo(`posts/${post.id}`)}>
          <Time at={post.createdAt} />
        </a>
      </div>
      <Standing of={post} />
      {post.isReply && <Other verb="Answers" post={post.replyTo} />}
      <UserText text={post.text} />
      {post.media.map((media, index) => (
        <p key={index} className="quiet">
          Media: <MediaLink media={media} />
        </p>
      ))}
      {post.isQuote && <Other verb="Quotes" post={post.quoted} />}
      <AppData data={post.data} />
      <div className="line">
        <span className="quiet">{counts.filter(Boolean).join(' · ')}</span>
        <span className="actions end">
          <a href={linkTo('explain', { post: post.id })}>Explain</a>
          <CaseLink targetId={post.id} />
          <Remove post={post} onDone={(now) => setChange({ of: read, now })} />
          <Delete post={post} onDone={() => setChange({ of: read, now: null })} />
        </span>
      </div>
    </article>
  );
}
