import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { LinkedText } from '../parts/linked-text.tsx';
import { profilePath, tagPath } from '../paths.ts';
import type { PostContent } from './fragment.ts';

/** The server has found the mentions and tags, so the links are exactly the ones that it acts on. */
export function PostText({ post: { text, mentions, tags } }: { post: PostContent }): ReactNode {
  const links = [
    ...mentions.flatMap(({ start, end, user }) =>
      user ? [{ start, end, path: profilePath(user.handle) }] : [],
    ),
    ...tags.map(({ start, end, name }) => ({ start, end, path: tagPath(name) })),
  ].toSorted((a, b) => a.start - b.start);
  return (
    <p className="written" dir="auto">
      {links.map(({ start, end, path }, index) => (
        <Fragment key={start}>
          <LinkedText text={text.slice(links[index - 1]?.end ?? 0, start)} />
          <Link to={path}>{text.slice(start, end)}</Link>
        </Fragment>
      ))}
      <LinkedText text={text.slice(links.at(-1)?.end ?? 0)} />
    </p>
  );
}
