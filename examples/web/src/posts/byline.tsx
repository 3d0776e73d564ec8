import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Time } from '../parts/time.tsx';
import { postPath, profilePath } from '../paths.ts';
import { Name } from '../people/person.tsx';
import type { PostContent } from './fragment.ts';
import { PostText } from './post-text.tsx';

export const Byline = ({ post: { id, author, createdAt } }: { post: PostContent }): ReactNode => (
  <div className="byline">
    <Link className="author" to={profilePath(author.handle)}>
      <Name person={author} /> <span className="quiet">@{author.handle}</span>
    </Link>
    <Link className="quiet when" to={postPath(id)}>
      <span className="unseen">Open post, </span>
      <Time iso={createdAt} />
    </Link>
  </div>
);

export const Quote = ({ post }: { post: PostContent | null }): ReactNode => (
  <blockquote className="quote">
    {post ? (
      <>
        <Byline post={post} />
        <PostText post={post} />
      </>
    ) : (
      <p className="quiet">The quoted post is not available.</p>
    )}
  </blockquote>
);
