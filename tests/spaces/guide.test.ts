import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { handles, nodes, texts } from '../support/client.ts';
import { stepsIn } from '../support/manual.ts';

const app = useApp();

/** The id that a step's answer gives to the later steps. */
const GIVES = { MakeClub: 'club', MakeFilm: 'film', MakeNews: 'news', Review: 'review', Announce: 'notice' };

test("the guide's steps make a club, a film's page and announcements", async () => {
  const [owner, runner, coach, troll] = await app.signUpAll('owner', 'runner', 'coach', 'troll');
  const senders = { owner, runner, coach, backend: app.staff, anyone: app.signedOut };
  const ids = { owner: owner.id, runner: runner.id, coach: coach.id, troll: troll.id };
  const answers = {};
  for (const [, sender, operation, name] of stepsIn('docs/apps/spaces.md')) {
    answers[name] = await senders[sender].ask(operation, ids);
    if (GIVES[name]) ids[GIVES[name]] = /"id":"(\w+)"/.exec(JSON.stringify(answers[name]))[1];
    await app.drain();
  }

  expect(nodes(answers.Find.findSpaces)).toEqual([{ id: ids.club, name: 'Dawn runners', memberCount: 1 }]);
  expect([answers.Ask, answers.Accept].map(({ joinSpace }) => joinSpace.space.membership.state)).toEqual([
    'REQUESTED',
    'MEMBER',
  ]);
  expect(handles(answers.Requests.space.members)).toEqual([runner.handle]);
  expect(answers.Plan.createPost.post.audience).toBe('SPACE');
  expect(answers.Home.feed.edges).toEqual([
    { space: { name: 'Dawn runners' }, node: { text: 'Hills at six' } },
  ]);
  await expect(troll.join({ id: ids.club })).rejects.toThrow('banned');

  expect(texts(answers.Page.space.newest)).toEqual(['That ending!', 'Four stars']);
  expect(texts(answers.Page.space.top)).toEqual(['Four stars', 'That ending!']);
  expect(answers.Page.spacesByKey).toEqual([{ postCount: 2, memberCount: 1 }, null]);

  expect(answers.News.space).toEqual({
    pinnedPosts: [{ text: 'Clubs are here' }],
    membership: { canPost: false },
  });
  expect(await runner.wholeFeed()).toEqual(['Clubs are here', 'That ending!', 'Four stars', 'Hills at six']);
  expect(await runner.entries('feed LIST(kinds: ["post", "review"])')).not.toContain('That ending!');
});
