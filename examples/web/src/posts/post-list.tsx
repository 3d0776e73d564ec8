import type { Pages } from 'fanline/react';
import { Repeat2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { PagedList } from '../parts/paged-list.tsx';
import { useMe } from '../shell/me.ts';
import type { Entry } from './fragment.ts';
import { PostCard } from './post-card.tsx';

interface Props<Edge> {
  label: string;
  pages: Pages<Edge>;
  whenEmpty: string;
  whenHidden?: string;
  isHost?: boolean;
  /** A line above the post, on why it is here. */
  reasonOf?: (edge: Edge) => ReactNode;
}

function RepostedBy({ person }: { person: NonNullable<Entry['repostedBy']> }): ReactNode {
  return (
    <>
      <Repeat2 size={14} />
      <span>{useMe().id === person.id ? 'You' : <bdi>{person.displayName}</bdi>} reposted</span>
    </>
  );
}

const whoReposted = ({ repostedBy }: Entry): ReactNode => repostedBy && <RepostedBy person={repostedBy} />;

export function PostList<Edge extends Entry>({
  isHost,
  reasonOf = whoReposted,
  ...props
}: Props<Edge>): ReactNode {
  return (
    <PagedList {...props} keyOf={({ cursor }) => cursor}>
      {(edge) => {
        const reason = reasonOf(edge);
        return (
          <>
            {reason && <p className="reason">{reason}</p>}
            <PostCard post={edge.node} isHost={isHost} />
          </>
        );
      }}
    </PagedList>
  );
}
