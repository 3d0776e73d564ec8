import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { LinkedText } from '../parts/linked-text.tsx';
import { Written } from '../parts/written.tsx';
import { profilePath, tagPath } from '../paths.ts';
import type { PostContent } from './fragment.ts';

/** The server has found the mentions and tags, so the links are exactly the ones that it acts on. */
function withLinks(text: string, { mentions, tags }: PostContent): ReactNode {
  const links = [
    ...mentions.flatMap(({ start, end, user }) =>
      user ? [{ start, end, path: profilePath(user.handle) }] : [],
    ),
    ...tags.map(({ start, end, name }) => ({ start, end, path: tagPath(name) })),
  ]
    .filter(({ end }) => end <= text.length)
    .toSorted((a, b) => a.start - b.start);
  return (
    <>
      {links.map(({ start, end, path }, index) => (
        <Fragment key={start}>
          <LinkedText text={text.slice(links[index - 1]?.end ?? 0, start)} />
          <Link to={path} dir="auto">
            {text.slice(start, end)}
          </Link>
        </Fragment>
      ))}
      <LinkedText text={text.slice(links.at(-1)?.end ?? 0)} />
    </>
  );
}

export const PostText = ({ post }: { post: PostContent }): ReactNode => (
  <Written text={post.text}>{(shown) => withLinks(shown, post)}</Written>
);
