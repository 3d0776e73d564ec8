import { useState, type ReactNode } from 'react';
import { AccountActions } from '../parts/account-actions.tsx';
import { Loaded, PagedList } from '../parts/loaded.tsx';
import { CaseLink, MODERATED, Standing, type Moderated } from '../parts/moderation.tsx';
import { PERSON, PersonBadges, PersonLink, type Person } from '../parts/person.tsx';
import { POST, PostCard, type Post } from '../parts/post.tsx';
import { Title } from '../parts/title.tsx';
import { AppData, MediaLink, UserText, type Media } from '../parts/user-content.tsx';
import { Facts, spelledOut, Time } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { useAnswer } from '../use-answer.ts';
import { pageOf, usePages } from '../use-pages.ts';

interface Account extends Person, Moderated {
  subject: string;
  bio: string | null;
  avatar: Media | null;
  data: object | null;
  createdAt: string;
  postCount: number;
  followerCount: number;
  followingCount: number;
}

const ACCOUNT = `query ($id: ID!) { user(id: $id) {
  ${PERSON} ${MODERATED} subject bio avatar { mediaId url } data createdAt postCount followerCount followingCount
} }`;

/** By their names in the address. */
const LISTS = new Map([
  ['posts', { label: 'Posts', field: 'posts', empty: 'It has no posts or replies.' }],
  ['followers', { label: 'Followers', field: 'followers', empty: 'Nobody follows it.' }],
  ['following', { label: 'Following', field: 'following', empty: 'It follows nobody.' }],
  ['requests', { label: 'Requests', field: 'followRequests', empty: 'Nobody asks to follow it.' }],
  ['blocks', { label: 'Blocks', field: 'blockedUsers', empty: 'It blocks nobody.' }],
]);

function List({ id, label, field, empty }: Record<'id' | 'label' | 'field' | 'empty', string>): ReactNode {
  const [more, fields] = field === 'posts' ? ['replies: true', POST] : ['', PERSON];
  const query = `query ($id: ID!, $after: String) {
    owner: user(id: $id) { page: ${field}(after: $after ${more}) { ${pageOf(fields)} } }
  }`;
  const pages = usePages<Post | Person>(query, { id });
  return (
    <PagedList pages={pages} label={label} empty={empty}>
      {(node) => ('author' in node ? <PostCard post={node} /> : <PersonLink person={node} />)}
    </PagedList>
  );
}

const Profile = ({ account, children }: { account: Account; children: ReactNode }): ReactNode => (
  <section className="card stack" aria-label="Profile">
    <div className="line">
      <bdi className="strong">{account.displayName}</bdi>
      <PersonBadges person={{ ...account, isSuspended: false }} />
    </div>
    <Standing of={account} />
    <UserText text={account.bio ?? ''} />
    <Facts
      of={{
        Posts: account.postCount.toLocaleString('en'),
        Followers: account.followerCount.toLocaleString('en'),
        Following: account.followingCount.toLocaleString('en'),
        Created: <Time at={account.createdAt} />,
        Id: <code>{account.id}</code>,
        Subject: <code>{spelledOut(account.subject)}</code>,
        Picture: account.avatar && <MediaLink media={account.avatar} />,
      }}
    />
    <AppData data={account.data} />
    {children}
  </section>
);

function Found({ found, list, reload }: { found: Account; list: string; reload: () => void }): ReactNode {
  const [changed, setChanged] = useState<'suspended' | 'restored' | 'erased'>();
  const account = { ...found, isSuspended: changed ? changed === 'suspended' : found.isSuspended };
  const shown = LISTS.get(list);
  if (changed === 'erased')
    return (
      <>
        <Title key="erased">{`@${account.handle} is erased`}</Title>
        <p className="card">
          It is hidden from everyone now, and its rows are being removed in the background.
        </p>
      </>
    );
  return (
    <>
      <Title>{`@${account.handle}`}</Title>
      <Profile account={account}>
        <div className="actions">
          <AccountActions
            person={account}
            onDone={(state) => {
              setChanged(state);
              if (state !== 'erased') reload();
            }}
          />
          <CaseLink targetId={account.id} />
          <a href={linkTo('explain', { account: account.id })}>Explain its feed</a>
          <span role="status" className="strong">
            {changed && `The account is ${changed}.`}
          </span>
        </div>
      </Profile>
      <nav className="tabs" aria-label="Lists of the account">
        {[...LISTS].map(([name, { label }]) => (
          <a
            key={name}
            href={linkTo(`accounts/${account.id}/${name}`)}
            aria-current={name === list ? 'page' : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      {shown && <List key={`${list} ${changed}`} id={account.id} {...shown} />}
    </>
  );
}

export function AccountScreen({ id, list = 'posts' }: { id: string; list?: string }): ReactNode {
  const answer = useAnswer((ask) => ask<{ user: Account | null }>(ACCOUNT, { id }));
  return (
    <>
      {!answer.data && <Title>Account</Title>}
      <Loaded answer={answer}>
        {({ user }) =>
          user ? (
            <Found found={user} list={list} reload={answer.reload} />
          ) : (
            <>
              <Title>No such account</Title>
              <p className="card">
                No account has the id <code>{id}</code>. It may have been erased.
              </p>
            </>
          )
        }
      </Loaded>
    </>
  );
}
