import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { nodes } from '../support/client.ts';
import { stepsIn } from '../support/manual.ts';

const app = useApp();

test("the guide's steps report, remove, appeal and restore a post, and limit its replies", async () => {
  const [author, reader] = await app.signUpAll('author', 'reader');
  const [senders, ids] = [
    { author, reader, staff: app.staff },
    { author: author.id, post: (await author.post('Run!')).id },
  ];
  const answers = {};
  for (const [, sender, operation, name] of stepsIn('docs/apps/moderation.md'))
    answers[name] = await senders[sender].ask(operation, ids);

  expect(nodes(answers.Queue.moderationCases)).toMatchObject([
    {
      targetId: ids.post,
      reasons: [{ reason: 'spam', count: 1 }],
      latestReports: [{ content: { text: 'Run!' } }],
    },
  ]);
  expect(answers.Why.post.moderation).toMatchObject({ state: 'REMOVED', reason: 'spam', canAppeal: true });
  expect(answers.Buttons.post).toEqual({
    can: { reply: false, quote: false, repost: true, react: true, edit: false, delete: false },
    author: { serverData: { verified: true } },
  });
});
