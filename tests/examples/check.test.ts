import { expect, test } from 'vitest';
import { SECRET, secretOf } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { casesOf, moderationOf } from '../support/moderation.ts';
import { startBackend } from './example-backend.ts';

test('the example check refuses, holds and labels', async () => {
  const { url } = await startBackend('check');
  const app = await startApp({ CHECK_URL: url, WEBHOOK_SECRET: SECRET });
  const [author, reader] = await app.signUpAll('author', 'reader');

  const refusal = { code: 'FORBIDDEN', refusedBy: 'check', message: 'Offers of free money are not allowed' };
  await expect(author.post('Free money!')).rejects.toMatchObject(refusal);
  await expect(author.update({ bio: 'Ask me for free money' })).rejects.toMatchObject(refusal);
  expect(await author.update({ bio: 'https://example.com' })).toMatchObject({ bio: 'https://example.com' });

  const held = await author.post('See https://example.com');
  expect(await reader.viewPost(held)).toBeNull();
  expect(await moderationOf(author, held)).toMatchObject({
    state: 'HELD',
    message: 'A post with a link waits for a moderator',
  });
  expect(await casesOf(app.staff, '', 'targetId')).toEqual([{ targetId: held.id }]);

  const labelled = await author.post('Spoiler: the ship sinks');
  expect(await reader.viewNode(labelled, 'labels')).toEqual({ labels: ['spoiler'] });
  await author.updatePost(labelled, { text: 'A good film' });
  expect(await reader.viewNode(labelled, 'labels')).toEqual({ labels: [] });
});

test('the example check gives no verdict for another signature', async () => {
  const { url } = await startBackend('check');
  const app = await startApp({ CHECK_URL: url, WEBHOOK_SECRET: secretOf('wrong'), LOG_LEVEL: 'silent' });
  await expect(app.signUp()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});
