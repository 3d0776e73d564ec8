import { Footprints, Paperclip, Tent } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { isWebAddress, WebLink } from '../parts/linked-text.tsx';
import { fullTime } from '../parts/time.tsx';
import { Avatar } from '../people/person.tsx';
import { AudienceChip } from './audience.tsx';
import { Byline, Quote } from './byline.tsx';
import type { Post } from './fragment.ts';
import { PostButtons } from './post-buttons.tsx';
import { PostText } from './post-text.tsx';

function Chips({
  post: { kind, data, media, audience, spaces, isReply, editedAt },
}: {
  post: Post;
}): ReactNode {
  return (
    <div className="chips">
      {/* The app's own kind of post. Its author can write anything into `data`, so check what is there. */}
      {kind === 'run' && typeof data?.km === 'number' && (
        <span className="chip">
          <Footprints size={13} /> {data.km} km run
        </span>
      )}
      {/* A link and not a picture, which would tell whatever address the author gave who is reading. */}
      {media.map(({ url }, index) =>
        url && isWebAddress(url) ? (
          <WebLink key={index} url={url}>
            <span className="chip">
              <Paperclip size={13} /> {new URL(url).host}
            </span>
          </WebLink>
        ) : null,
      )}
      {spaces.map(({ id, name }) => (
        <span key={id} className="chip">
          <Tent size={13} /> {name}
        </span>
      ))}
      {audience !== 'PUBLIC' && audience !== 'SPACE' && !isReply && <AudienceChip audience={audience} />}
      {editedAt && (
        <span className="chip" title={fullTime(editedAt)}>
          Edited
        </span>
      )}
    </div>
  );
}

export const PostCard = memo(function PostCard({
  post,
  isHost,
}: {
  post: Post;
  isHost?: boolean;
}): ReactNode {
  return (
    <article className="post" aria-label={`${post.isReply ? 'Reply' : 'Post'} by ${post.author.displayName}`}>
      <Avatar person={post.author} />
      <div className="body">
        <Byline post={post} />
        {post.isReply && (
          <p className="quiet small">
            Replying to {post.replyTo ? `@${post.replyTo.author.handle}` : 'a post that is not available'}
          </p>
        )}
        <PostText post={post} />
        {post.isQuote && <Quote post={post.quoted} />}
        <Chips post={post} />
        <PostButtons post={post} isHost={isHost} />
      </div>
    </article>
  );
});
