import type { ReactNode } from 'react';
import type { Page, Post } from './fragments.ts';
import { More, type LoadAfter } from './more.tsx';
import { PersonRow } from './person.tsx';

function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return new Date(time).toLocaleDateString(undefined, { day: 'numeric', month: 'short' });
}

export function Posts(props: { page: Page<Post>; loadAfter: LoadAfter; whenEmpty: string }): ReactNode {
  const { page, loadAfter, whenEmpty } = props;
  return (
    <section className="card posts" aria-label="Posts">
      {page.edges.map(
        ({ node, repostedBy }) =>
          node && (
            // A feed can have one post twice, by itself and as a later repost.
            <article key={`${node.id} ${repostedBy?.id}`}>
              {repostedBy && <div className="quiet">Reposted by @{repostedBy.handle}</div>}
              <PersonRow
                person={node.author}
                detail={<time dateTime={node.createdAt}>{ageOf(node.createdAt)}</time>}
              />
              {/* Fanline stores text as it was sent, so it must never be rendered as HTML. */}
              <p dir="auto">{node.text}</p>
            </article>
          ),
      )}
      {page.edges.length === 0 && <p className="note quiet">{whenEmpty}</p>}
      <More page={page} loadAfter={loadAfter} />
    </section>
  );
}
