// Up and down votes, which are reactions that are exclusive or quiet.
import { mostMarked } from '@fanline/posts';
import { expect, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { eventsOf, itemsOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost } from '../support/client.ts';
import { vote } from '../support/polls.ts';

const app = useApp({ REACTION_KINDS: 'up,down,❤️', EXCLUSIVE_REACTIONS: 'up,down', QUIET_REACTIONS: 'down' });

const fields = 'myReactions reactionCounts { kind count }';
const react = (client, post, kind) => client.mark('react', post, { kind, fields });

test('no down vote and no vote in a poll recommends a post', async () => {
  const [author, reader, friend] = await app.signUpAll('author', 'reader', 'friend');
  await reader.follow(friend);
  const [liked, disliked] = [await author.post('liked'), await author.post('disliked')];
  const poll = await author.post('poll', { poll: { options: ['a', 'b'] } });
  await Promise.all([react(friend, liked, 'up'), react(friend, disliked, 'down'), vote(friend, poll, 0)]);
  await app.drain();
  const { edges } = (await reader.ask('{ forYou { edges { reason node { text } } } }')).forYou;
  expect(edges[0]).toEqual({ reason: 'LIKED_BY_FOLLOWED', node: { text: 'liked' } });
  expect(edges.slice(1).map(({ reason }) => reason)).not.toContain('LIKED_BY_FOLLOWED');
  expect((await mostMarked(app.platform, 2, 10)).map(({ id }) => `p${id}_${author.rowId}`)).toEqual([
    liked.id,
  ]);
});

test('an exclusive kind replaces the other, and leaves the rest', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await author.post('post');
  await Promise.all([react(voter, post, 'up'), react(voter, post, '❤')]);
  const events = await eventsOf(app, async () =>
    expect(await react(voter, post, 'down')).toEqual({
      myReactions: ['down', '❤️'],
      reactionCounts: [
        { kind: 'down', count: 1 },
        { kind: '❤️', count: 1 },
      ],
    }),
  );
  expect(events.map(({ type, detail }) => `${type} ${detail}`).toSorted()).toEqual([
    'reaction.added down',
    'reaction.removed up',
  ]);
});

test('a quiet kind is counted, and lists and notifies nobody', async () => {
  const [author, critic, fan, both] = await app.signUpAll('author', 'critic', 'fan', 'both');
  const post = await author.post('post');
  await Promise.all([react(critic, post, 'down'), react(both, post, 'down')]);
  await app.drain();
  expect((await author.viewPost(post, fields)).reactionCounts).toEqual([{ kind: 'down', count: 2 }]);
  for (const client of [author, app.staff])
    expect(await client.people(ofPost(post, 'reactors', 'kind: "down"'))).toEqual([]);
  expect(await itemsOf(author)).toEqual([]);
  await Promise.all([react(fan, post, 'up'), react(both, post, '❤')]);
  await app.drain();
  const [{ actors, actorCount }] = await itemsOf(author);
  expect([actors.map(({ handle }) => handle).toSorted(), actorCount]).toEqual([[both.handle, fan.handle], 2]);
});

test('the audit finds kinds that were given before they were exclusive, and a repair keeps the latest', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await author.post('post');
  for (const kind of ['up', '❤']) await react(voter, post, kind);
  await app.drain();
  const platform = { ...app.platform, config: { ...app.config, EXCLUSIVE_REACTIONS: ['up', '❤'] } };
  const found = await differencesIn({ platform }, { repair: true });
  expect(found).toMatchObject([{ kind: 'exclusive-reaction', userId: voter.rowId }]);
  expect((await voter.viewPost(post, fields)).myReactions).toEqual(['❤️']);
  await app.drain();
  expect(await differencesIn({ platform })).toEqual([]);
});

test('a kind in those settings must be one of REACTION_KINDS', () => {
  expect(() => readConfig({ REACTION_KINDS: 'up,down', QUIET_REACTIONS: 'dwon' })).toThrow(
    'QUIET_REACTIONS: "dwon" is not one of REACTION_KINDS',
  );
});
