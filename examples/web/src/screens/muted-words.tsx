import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { useAccountActions } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { Button } from '../parts/button.tsx';
import { Field, Form } from '../parts/form.tsx';
import { Screen } from '../parts/screen.tsx';
import { Pending } from '../parts/status.tsx';
import { fullTime } from '../parts/time.tsx';
import { focusHeading } from '../shell/place.tsx';
import { useReport } from '../shell/toasts.tsx';

const DAY_MS = 86_400_000;

const MUTED_WORDS: TypedDocumentNode<
  { mutedWords: { text: string; until: string | null }[] },
  Record<string, never>
> = gql`
  query MutedWords {
    mutedWords {
      text
      until
    }
  }
`;

export function MutedWords(): ReactNode {
  const { muteWord, unmuteWord } = useAccountActions();
  const report = useReport();
  const query = useQuery(MUTED_WORDS, { fetchPolicy: 'cache-and-network', nextFetchPolicy: 'cache-first' });
  const [word, setWord] = useState('');
  const [days, setDays] = useState(0);
  async function mute(): Promise<void> {
    await muteWord(word, days > 0 ? new Date(Date.now() + days * DAY_MS) : undefined);
    setWord((latest) => (latest === word ? '' : latest));
  }
  const words = query.data?.mutedWords;
  return (
    <Screen title="Muted words" hasBack>
      <Form action="Mute" onSubmit={mute} isOneLine>
        <Field label="Word, phrase or #tag" name="text" value={word} onChange={setWord} required />
        <select
          aria-label="For how long"
          value={days}
          onChange={(event) => setDays(Number(event.target.value))}
        >
          <option value={0}>For good</option>
          <option value={1}>For a day</option>
          <option value={7}>For a week</option>
        </select>
      </Form>
      {!words && <Pending query={query} />}
      {words?.length === 0 && (
        <p className="note">Posts with a muted word stay out of your feeds and your inbox.</p>
      )}
      <ul className="rows" aria-label="Muted words">
        {words?.map(({ text, until }) => (
          <li key={text} className="person">
            <span className="names">
              <strong className="name">
                <bdi>{text}</bdi>
              </strong>
              <span className="quiet">{until ? `Until ${fullTime(until)}` : 'For good'}</span>
            </span>
            <Button
              aria-label={`Unmute ${text}`}
              onClick={() => report(unmuteWord(text).then(focusHeading), 'The word is unmuted.')}
            >
              Unmute
            </Button>
          </li>
        ))}
      </ul>
    </Screen>
  );
}
