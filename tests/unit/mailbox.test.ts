import {
  allowGroups,
  filterMap,
  groupsOf,
  isMissedNotices,
  Mailbox,
  NOTICE_WAIT_MS,
} from '@fanline/platform';
import { expect, onTestFinished, test, vi } from 'vitest';

test('a stream that has failed can still be ended', async () => {
  const mailbox = new Mailbox(() => {});
  mailbox.close(new Error('The source has gone'));
  await expect(mailbox.next()).rejects.toThrow('The source has gone');
  expect(await mailbox.return()).toEqual({ done: true });
});

test('a notice that has waited too long is not given out, and its listener is told', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const mailbox = new Mailbox(() => {});
  for (const notice of ['in time', 'late']) mailbox.put(notice);
  clock.mockReturnValue(NOTICE_WAIT_MS);
  expect((await mailbox.next()).value).toBe('in time');
  clock.mockReturnValue(NOTICE_WAIT_MS + 1);
  await expect(mailbox.next()).rejects.toSatisfy(isMissedNotices);
});

function groupsFrom(notices, step) {
  const mailbox = new Mailbox(() => {});
  for (const notice of notices) mailbox.put(notice);
  return groupsOf(filterMap(allowGroups(mailbox), step));
}

test('notices that wait together are given out together, in their order', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const groups = groupsFrom(['first', 'hidden', 'last'], async (notice) =>
    notice === 'hidden' ? null : notice,
  );
  expect((await groups.next()).value).toEqual(['first', 'last']);
});

test('a notice that had to wait for the rest of its group is checked again', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  let isRevoked = false;
  const groups = groupsFrom(['revoked', 'slow'], async (notice) => {
    if (notice === 'revoked') return isRevoked ? null : notice;
    await new Promise(setImmediate);
    isRevoked = true;
    vi.advanceTimersByTime(100);
    return notice;
  });
  expect((await groups.next()).value).toEqual(['slow']);
});
