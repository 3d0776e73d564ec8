import { useState, type ReactNode } from 'react';
import { Failure, type Ask } from '../api.ts';
import { exactMatches } from '../exact-matches.ts';
import { Loaded } from '../parts/loaded.tsx';
import { PersonLink, type Person } from '../parts/person.tsx';
import { POST, PostCard, type Post } from '../parts/post.tsx';
import { QueryForm } from '../parts/query-form.tsx';
import { Title } from '../parts/title.tsx';
import { Facts } from '../parts/values.tsx';
import { useAnswer } from '../use-answer.ts';

interface Question {
  account: string;
  post: string;
}

interface Verdict {
  reader: Person;
  explainFeed: { shown: boolean; rule: string; message: string };
  post: Post | null;
}

const EXPLAIN = `query ($userId: ID!, $postId: ID!) {
  explainFeed(userId: $userId, postId: $postId) { shown rule message }
  post(id: $postId) { ${POST} }
}`;

async function judge(ask: Ask, { account, post }: Question): Promise<Verdict> {
  const matches = await exactMatches(ask, account);
  const [match] = matches;
  if (!match) throw new Failure(`No account has the id, handle or subject ${account}.`);
  if (matches.length > 1 && !match.by.includes('id'))
    throw new Failure(
      `${account} is one account's handle and another's subject. Give the id of the one you mean.`,
    );
  const reader = match.person;
  return { reader, ...(await ask<Omit<Verdict, 'reader'>>(EXPLAIN, { userId: reader.id, postId: post })) };
}

function Explanation(question: Question): ReactNode {
  const answer = useAnswer((ask) => judge(ask, question));
  const verdict = answer.data?.explainFeed;
  return (
    <>
      <p role="status" className="notice strong" data-tone={verdict?.shown ? 'good' : 'warning'}>
        {verdict?.message}
      </p>
      <Loaded answer={answer}>
        {({ reader, explainFeed, post }) => (
          <>
            <Facts
              of={{
                Reader: <PersonLink person={reader} />,
                'The rule that decided': <code>{explainFeed.rule}</code>,
              }}
            />
            {post && (
              <div className="card">
                <PostCard post={post} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

export function Explain({ account, post }: Question): ReactNode {
  const [repeats, setRepeats] = useState(0);
  return (
    <>
      <Title>Why is this post not in this feed?</Title>
      <p className="quiet">The answer comes from the rules that the account&apos;s home feed itself runs.</p>
      <QueryForm
        screen="explain"
        fields={{
          account: { label: "Reader's handle, id or subject", value: account },
          post: { label: 'Post id', value: post },
        }}
        action="Explain"
        onRepeat={() => setRepeats(repeats + 1)}
      />
      {account && post && <Explanation key={`${repeats} ${account} ${post}`} account={account} post={post} />}
    </>
  );
}
