import type { ReactNode } from 'react';
import { nodesOf, type Page, type Post } from './fragments.ts';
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
      {nodesOf(page).map(({ id, author, text, createdAt }) => (
        <article key={id}>
          <PersonRow person={author} detail={<time dateTime={createdAt}>{ageOf(createdAt)}</time>} />
          {/* Fanline stores text as it was sent, so it must never be rendered as HTML. */}
          <p dir="auto">{text}</p>
        </article>
      ))}
      {page.edges.length === 0 && <p className="note quiet">{whenEmpty}</p>}
      <More page={page} loadAfter={loadAfter} />
    </section>
  );
}
