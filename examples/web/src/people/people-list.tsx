import type { Pages } from 'fanline/react';
import type { ReactNode } from 'react';
import { PagedList } from '../parts/paged-list.tsx';
import { FollowButton } from './buttons.tsx';
import type { Contact } from './fragment.ts';
import { PersonRow } from './person.tsx';

interface Props {
  label: string;
  pages: Pages<{ node: Contact }>;
  whenEmpty: string;
  whenHidden?: string;
  /** What each row has in place of a follow button. */
  action?: (person: Contact) => ReactNode;
}

export const PeopleList = ({
  action = (person) => <FollowButton person={person} />,
  ...props
}: Props): ReactNode => (
  <PagedList {...props} keyOf={({ node }) => node.id}>
    {({ node }) => <PersonRow person={node}>{action(node)}</PersonRow>}
  </PagedList>
);
