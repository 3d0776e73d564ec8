import { Hash } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { Screen } from '../parts/screen.tsx';
import { tagPath } from '../paths.ts';
import { FoundPeople, SearchBox } from '../people/people-search.tsx';
import { Suggestions } from '../people/suggestions.tsx';

// One word with a letter, and with no ASCII punctuation but _. The server knows which other signs a tag can have.
const TAG = /^[#＃]?((?=.*\p{L})(?:\w|[^\s\p{ASCII}])+)$/u;

export function Search(): ReactNode {
  const [params, setParams] = useSearchParams();
  const typed = params.get('q') ?? '';
  const tag = TAG.exec(typed.trim())?.[1];
  const name = typed.trim().replace(/^@/, '');
  return (
    <Screen title="Search">
      <SearchBox
        label="Search people and tags"
        text={typed}
        onSearch={(q) => setParams({ q }, { replace: true })}
      />
      {tag && (
        <Link className="link-row" to={tagPath(tag)}>
          <Hash size={20} /> Posts tagged #{tag}
        </Link>
      )}
      {name === '' ? <Suggestions /> : !name.startsWith('#') && <FoundPeople text={name} />}
    </Screen>
  );
}
