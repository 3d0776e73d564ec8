import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { CONTACT_PAGE, type Contact, type ContactPage } from './fragment.ts';
import { PeopleList } from './people-list.tsx';

const TYPING_PAUSE_MS = 200;

const FIND_PEOPLE: TypedDocumentNode<{ findUsers: ContactPage }, { text: string }> = gql`
  query FindPeople($text: String!, $after: String) {
    findUsers(text: $text, after: $after) {
      ...ContactPage
    }
  }
  ${CONTACT_PAGE}
`;

/** Tells of the text when the typing pauses. */
export function SearchBox({
  label,
  text,
  onSearch,
}: {
  label: string;
  text: string;
  onSearch: (text: string) => void;
}): ReactNode {
  const [typed, setTyped] = useState(text);
  const [given, setGiven] = useState(text);
  // Back and Forward change the text from outside.
  if (text !== given) {
    setGiven(text);
    setTyped(text);
  }
  const search = useEffectEvent(() => {
    if (typed === text) return;
    setGiven(typed);
    onSearch(typed);
  });
  useEffect(() => {
    const timer = setTimeout(() => search(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="search" role="search">
      <Search size={18} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={64}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
    </div>
  );
}

export function FoundPeople({
  text,
  action,
}: {
  text: string;
  action?: (person: Contact) => ReactNode;
}): ReactNode {
  const pages = usePages(FIND_PEOPLE, (data) => data.findUsers, { text });
  return <PeopleList label="People found" pages={pages} action={action} whenEmpty="Nobody has that name." />;
}
