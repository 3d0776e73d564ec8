import { gql } from '@apollo/client';
import { signToken } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { problemOf } from '../../react/src/index.ts';
import { cuesOf } from '../../react/src/lists/notices.ts';
import { useApp } from '../support/app.ts';
import { connect, loseAnswer } from './client.ts';

const app = useApp();

const ask = (fanline, text) => fanline.client.query({ query: gql(text), fetchPolicy: 'no-cache' });
const POST = gql('mutation Post { createPost(input: { text: "once" }) { post { id } } }');
const unavailable = (status) =>
  Response.json(
    { errors: [{ message: 'Busy', extensions: { code: 'UNAVAILABLE' } }] },
    { status, headers: { 'content-type': 'application/graphql-response+json' } },
  );

/** An identity provider that hands out its first token until it is told to renew. */
function providerFor({ subject }, first) {
  const provider = { token: first, renewals: 0 };
  provider.getToken = async ({ renew }) => {
    if (renew)
      [provider.renewals, provider.token] = [provider.renewals + 1, await signToken(app.config, subject)];
    return provider.token;
  };
  return provider;
}

test('requests whose token is refused share one renewal, and each runs once', async () => {
  const account = await app.signUp();
  const provider = providerFor(account, await signToken(app.config, account.subject, { seconds: -5 }));
  const fanline = connect(app, account, provider);
  const [{ data }] = await Promise.all([
    ask(fanline, '{ me { handle } }'),
    ask(fanline, '{ me { id } }'),
    fanline.client.mutate({ mutation: POST }),
  ]);
  expect([data.me.handle, provider.renewals, await account.wholeFeed()]).toEqual([
    account.handle,
    1,
    ['once'],
  ]);
});

test('a token that is refused again ends in UNAUTHENTICATED', async () => {
  const fanline = connect(app, {}, { getToken: () => 'no-token' });
  expect(await ask(fanline, '{ me { id } }').catch(problemOf)).toMatchObject({ code: 'UNAUTHENTICATED' });
  expect(fanline.sent).toHaveLength(2);
});

test('a subscription goes on past the expiry of its token, and the server is not taken for down', async () => {
  const account = await app.signUp();
  const provider = providerFor(account, await signToken(app.config, account.subject, { seconds: 2 }));
  const fanline = connect(app, account, provider);
  const [texts, states] = [[], []];
  fanline.link.isOnline.subscribe((isOnline) => states.push(isOnline));
  const subscription = fanline.client
    .subscribe({ query: gql('subscription { postAdded { node { text } } }') })
    .subscribe(({ data }) => texts.push(data.postAdded.node.text));
  onTestFinished(() => subscription.unsubscribe());
  await expect.poll(() => provider.renewals).toBe(1);
  await expect.poll(async () => (await account.post('later'), texts), { interval: 100 }).toContain('later');
  expect(states).toEqual([true]);
});

test('a query is sent again after a passing failure, and a mutation only if it is said to be repeatable', async () => {
  const account = await app.signUp();
  const fanline = connect(app, account);
  const failures = [unavailable(503), new Response('Bad gateway', { status: 502 })];
  fanline.network = (_body, send) => failures.shift() ?? send();
  expect((await ask(fanline, '{ me { handle } }')).data.me.handle).toBe(account.handle);

  fanline.network = (body, send) => (body.operationName === 'Post' ? loseAnswer(body, send) : send());
  await expect(fanline.client.mutate({ mutation: POST })).rejects.toMatchObject({ code: 'NO_ANSWER' });
  expect(await account.wholeFeed()).toEqual(['once']);
});

test('a server whose database is down counts as away until it answers again', async () => {
  const fanline = connect(app, await app.signUp());
  fanline.network = () => unavailable(200);
  expect(await fanline.client.mutate({ mutation: POST }).catch(problemOf)).toMatchObject({
    code: 'UNAVAILABLE',
  });
  await expect.poll(() => fanline.link.isOnline.value).toBe(false);
  fanline.network = undefined;
  await expect.poll(() => fanline.link.isOnline.value).toBe(true);
});

test('after close, a write that is waiting does not go out under the next account’s token', async () => {
  const [first, second] = await app.signUpAll('first', 'second');
  let signedIn = first;
  const fanline = connect(app, first, { getToken: () => signToken(app.config, signedIn.subject) });
  fanline.network = () => {
    fanline.close();
    [signedIn, fanline.network] = [second, undefined];
    return unavailable(503);
  };
  await expect(fanline.write({ mutation: POST, variables: {} })).rejects.toMatchObject({ code: 'CLOSED' });
  expect(await second.wholeFeed()).toEqual([]);
});

test('close ends the subscriptions, and a later one opens no socket', async () => {
  const ends = [];
  const listen = ({ client }) =>
    client
      .subscribe({ query: gql('subscription { postAdded { cursor } }') })
      .subscribe({ complete: () => ends.push(true) });
  const account = await app.signUp();
  const [used, unused] = [connect(app, account), connect(app, account, { webSocketImpl: 'refused if used' })];
  listen(used);
  used.close();
  unused.close();
  listen(unused);
  await expect.poll(() => ends).toEqual([true, true]);
});

test('a subscription that is refused for want of an account begins once there is one', async () => {
  const fanline = connect(app, await app.signIn('newcomer'));
  const cues = [];
  const subscription = cuesOf(fanline, gql('subscription { postAdded { cursor } }')).subscribe((cue) =>
    cues.push(cue),
  );
  onTestFinished(() => subscription.unsubscribe());
  await expect.poll(() => cues.some((cue) => cue?.error)).toBe(true);
  await fanline.write({
    mutation: gql('mutation { createAccount(input: { handle: "newcomer" }) { user { id } } }'),
  });
  await expect
    .poll(async () => (await fanline.client.mutate({ mutation: POST }), cues.some((cue) => cue?.data)), {
      interval: 100,
    })
    .toBe(true);
});
