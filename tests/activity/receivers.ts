import { expect } from 'vitest';
import { readLog } from '../support/activity.ts';
import { startApp } from '../support/app.ts';

export const appFor = (receiver, settings, options) =>
  startApp({ ...receiver.settings, LOG_LEVEL: 'silent', ...settings }, options);
export const statusOf = async (app) => (await app.cli(['webhooks', 'status'])).stdout;
const byId = (events) => Object.fromEntries([...events].map((event) => [event.id, event]));

export async function expectWholeLog(app, receiver) {
  await app.drain();
  const { events } = await readLog(app);
  await expect.poll(() => byId(receiver.accepted.values())).toEqual(byId(events));
  return events;
}
