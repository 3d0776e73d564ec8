// What the inboxes and the event log must hold, given a model and its history.
import { isDeepStrictEqual } from 'node:util';
import { oncePer } from '@fanline/platform';
import pLimit from 'p-limit';
import { expect } from 'vitest';
import { ITEM, markRead, readLog, unreadOf } from '../support/activity.ts';
import { compareAppItems, markCallsRead } from './app-items.ts';
import { NOTICE_TYPES } from './compare-moderation.ts';
import { thingOf } from './history.ts';

/** One reader for all the worlds of an app. It reads on from its cursor while they write, and never reads back. */
export const logOf = oncePer((app) => {
  const [byOwner, ids, oneAtATime] = [new Map(), new Set(), pLimit(1)];
  let after;
  const readOn = (attempt) =>
    oneAtATime(async () => {
      const { events, endCursor } = await attempt(() => readLog(app, { after }));
      after = endCursor;
      for (const event of events) {
        expect(ids.has(event.id), 'an event comes once').toBe(false);
        ids.add(event.id);
        const owner = event.type.startsWith('space.') ? event.spaceId : (event.userId ?? event.spaceId);
        byOwner.set(owner, [...(byOwner.get(owner) ?? []), event]);
      }
    });
  const eventsOf = ({ accounts, spaces }) =>
    [...accounts, ...spaces].flatMap(({ id }) => byOwner.get(id) ?? []);
  return { byOwner, eventsOf, readOn };
});

/** One actor can be behind any number of a day's items of these types. */
const REPEATING = ['APP', 'REQUEST_ACCEPTED'];

const wordOf = ({ type, detail }) => `${type}:${detail ?? ''} `;

export async function compareLog({ app, attempt, model, history }) {
  await logOf(app).readOn(attempt);
  const events = logOf(app).eventsOf(model);
  const subjectOf = (id) => model.accounts.find((account) => account.id === id)?.client.subject ?? null;
  const deletions = events.filter(({ type }) => type === 'account.deleted');
  const isRight = (id, subject, at) =>
    subject === subjectOf(id) ||
    (subject === null && deletions.some((it) => it.userId === id && it.occurredAt < at));
  expect(
    events.filter(
      (it) =>
        !isRight(it.userId, it.userSubject, it.occurredAt) ||
        !isRight(it.targetId, it.targetSubject, it.occurredAt),
    ),
  ).toEqual([]);

  const misplaced = events.filter(({ type, postId, spaceId, spaceIds, spaceKeys }) => {
    const post =
      /^(post|poll|vote|repost|reaction|report|decision|appeal)\.(?!taken-out)/.test(type) &&
      model.posts.find(({ id }) => id === postId);
    // The spaces of a mark are read from posts, which an erasure may have taken by then.
    if (post && !type.startsWith('post') && (post.author.deleted || post.root?.author.deleted)) return false;
    const spaces = post ? (post.root ?? post).placedIn : model.spaces.filter(({ id }) => id === spaceId);
    return !isDeepStrictEqual(
      [spaceIds, spaceKeys],
      [spaces.map(({ id }) => id), spaces.map(({ key }) => key)],
    );
  });
  expect(misplaced, 'an event names its spaces').toEqual([]);

  const added = events.filter(({ type }) => type === 'inbox.added');
  const addedNames = added
    .filter(({ detail }) => ![...NOTICE_TYPES, ...REPEATING].includes(detail))
    .map((event) => `${thingOf(event)} ${event.occurredAt.slice(0, 10)}`);
  expect(addedNames, 'an actor notifies once for each item').toEqual([...new Set(addedNames)]);
  const ringsOf = (post) =>
    added.filter(({ postId, targetId }) => postId === post.id && targetId === post.author.id);
  expect(
    model.posts.filter((post) => post.isAsFirstHeld).flatMap(ringsOf),
    'a held post rings nobody',
  ).toEqual([]);
  const silent = history.ringing.filter(
    ({ me, type, post }) => !ringsOf(post).some(({ userId, detail }) => userId === me.id && detail === type),
  );
  expect(
    silent.map(({ type, post }) => `${type} ${post.text}`),
    'a post rings once it is let through',
  ).toEqual([]);

  const changes = events.filter((event) => !added.includes(event)).toSorted((a, b) => a.version - b.version);
  const versions = changes
    .filter(({ type }) => /^post\.(?!taken-out)/.test(type))
    .map(({ postId, version }) => `${postId} ${version}`);
  expect(versions, 'each change of a post is a new version').toEqual([...new Set(versions)]);
  for (const thing of new Set([...history.events.keys(), ...changes.map(thingOf)])) {
    const wanted = (history.events.get(thing) ?? []).map((event, at, all) =>
      event.isUnsure && !(at === all.length - 1 && event.isDue()) ? `(${wordOf(event)})?` : wordOf(event),
    );
    const got = changes.filter((event) => thingOf(event) === thing).map(wordOf);
    expect(got.join(''), thing).toMatch(new RegExp(`^${wanted.join('')}$`));
  }
}

/** The receiver gets every event of the log as it stands there, and nothing else. Retries may take a while. */
export async function compareWebhooks(app, attempt, { accepted }) {
  await logOf(app).readOn(attempt);
  const events = [...logOf(app).byOwner.values()].flat();
  const missing = () => events.filter(({ id }) => !accepted.has(id)).length;
  await expect.poll(missing, { timeout: 180_000, interval: 250 }).toBe(0);
  expect(accepted.size).toBe(events.length);
  // Erasing an account takes its subject and its posts' keys out of the events that are not sent yet.
  const erased = new Set(events.filter(({ type }) => type === 'account.deleted').map(({ userId }) => userId));
  const lasting = (event) =>
    erased.has(event.userId) || erased.has(event.targetId)
      ? { ...event, userSubject: null, targetSubject: null, postClientId: null }
      : event;
  for (const event of events) expect(lasting(accepted.get(event.id))).toEqual(lasting(event));
  return events.length;
}

/** A line for each actor of each item, so that a run across midnight, which splits the groups, compares alike. */
const linesOf = (items) => [
  ...new Set(
    items.flatMap(({ type, post, space, actors }) =>
      (actors.length > 0 ? actors : [{}]).map(({ handle }) => `${type} ${handle} ${post?.text ?? space?.id}`),
    ),
  ),
];

const GROUPED = ['FOLLOWED', 'REACTED', 'REPOSTED'];

/** Whether an action notified depends on when a worker came to it, so the log says that. */
function compareUnreadGroups(items, unread) {
  const groups = items.filter(({ type }) => GROUPED.includes(type));
  const showsNotifier = ({ type, post, actors }) =>
    unread.some(
      ({ detail, postId, targetId }) =>
        detail === type && postId === (post?.id ?? null) && actors.some(({ id }) => id === targetId),
    );
  expect(groups, 'a group is unread while it shows one who has notified').toMatchObject(
    groups.map((item) => ({ isUnread: showsNotifier(item) })),
  );
}

/** `without` has the types of item whose presence is not compared. Those about decisions are in compare-moderation.ts. */
export async function compareInbox({ app, attempt, history }, me, first, { without = [] } = {}) {
  const items = (
    await attempt(() =>
      me.client.edges(
        'inbox LIST()',
        `node { ${ITEM} kind data actors(first: 10) { id } post { id } space { id } }`,
        first,
      ),
    )
  ).map(({ node }) => node);
  const wanted = history.inboxOf(me);
  const unsure = linesOf(wanted.filter(({ isUnsure }) => isUnsure));
  const sureOf = (all) =>
    linesOf(all.filter(({ type }) => ![...without, ...NOTICE_TYPES, 'APP'].includes(type)))
      .filter((line) => !unsure.includes(line))
      .toSorted();
  expect(sureOf(items), 'the inbox').toEqual(sureOf(wanted));
  if (!without.includes('APP')) compareAppItems(items, wanted);
  await logOf(app).readOn(attempt);
  const told = (logOf(app).byOwner.get(me.id) ?? []).filter(({ type }) => type === 'inbox.added');
  compareUnreadGroups(items, told.slice(me.notificationsRead));
  const calls = told.filter(({ detail }) => detail === 'APP');
  const notified = without.includes('APP')
    ? await attempt(() =>
        app.sql('SELECT FROM inbox_app_actions WHERE user_id = $1 AND has_notified', me.id.slice(1)),
      )
    : (me.appCalls ?? []).filter(({ hasNotified }) => hasNotified);
  expect(calls.length, 'a call notifies once, if it shows then').toBe(notified.length);

  expect(new Set(items.map(({ id }) => id)).size).toBe(items.length);
  expect(items.map(({ actorCount }) => actorCount)).toEqual(items.map(({ actors }) => actors.length));
  const times = items.map(({ updatedAt }) => updatedAt);
  expect(times).toEqual(times.toSorted().toReversed());
  expect(await attempt(() => unreadOf(me.client))).toBe(items.filter(({ isUnread }) => isUnread).length);
  if (me.suspended || items.length % 2 === 1) return;
  expect(await attempt(() => markRead(me.client))).toBe(0);
  me.notificationsRead = told.length;
  markCallsRead(me);
}
