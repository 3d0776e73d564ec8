import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery, useSubscription } from '@apollo/client/react';
import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { onEachConnection } from './client.ts';

const MOST_COUNTED = 100;

const COUNT: TypedDocumentNode<{ newPostCount: number }, { since: string }> = gql`
  query NewPostCount($since: String!) {
    newPostCount(since: $since)
  }
`;

const POST_ADDED: TypedDocumentNode<unknown, Record<string, never>> = gql`
  subscription PostAdded {
    postAdded {
      cursor
    }
  }
`;

/** A notice is only the cue to ask for the count, so a lost one is made good by the next. */
export function NewPosts({ since, onShow }: { since: string; onShow: () => void }): ReactNode {
  const { data, refetch } = useQuery(COUNT, { variables: { since } });
  const recount = (): void => void refetch().catch(console.warn);
  useSubscription(POST_ADDED, { ignoreResults: true, onData: recount });
  const onConnected = useEffectEvent(recount);
  useEffect(() => onEachConnection(() => onConnected()), []);

  const count = data?.newPostCount ?? 0;
  return (
    <div className="pill" aria-live="polite">
      {count > 0 && (
        <button className="primary" onClick={onShow}>
          ↑ {count === MOST_COUNTED ? `${count}+` : count} new {count === 1 ? 'post' : 'posts'}
        </button>
      )}
    </div>
  );
}
