// SQL narrows a read ahead of the rules. Whatever the rows are, it must never drop an entry that the rules show.
import { backgroundContext, numbered } from '@fanline/platform';
import {
  checkEntries,
  isDiscoverable,
  isForEveryone,
  NARROWINGS,
  narrowingOf,
  rulesOf,
} from '@fanline/posts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reachOf, SPACE } from '../../subgraphs/posts/src/policy/audience.ts';
import {
  CLEAR,
  isWithheld,
  isWithheldSql,
  MODERATION_STATES,
} from '../../subgraphs/posts/src/policy/moderation.ts';
import * as prefilters from '../../subgraphs/posts/src/policy/prefilters.ts';
import { byOneOf } from '../../subgraphs/posts/src/sources/authors.ts';
import { useApp } from '../support/app.ts';
import { PAGE, upsertSpaces } from '../support/spaces.ts';

const app = useApp();
const { FOR_EVERYONE_SQL, REACH_SQL } = prefilters;
const [ACCOUNTS, POSTS] = [5, 30];

const seldom = fc.nat(5).map((value) => value === 0);
const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });
const scenes = fc.record({
  accounts: exactly(
    ACCOUNTS,
    fc.record({ isPrivate: seldom, suspended: seldom, limited: seldom, deleted: seldom }),
  ),
  ties: exactly(
    ACCOUNTS,
    fc.record({
      state: fc.constantFrom(0, 1, 2, 2),
      blockedBy: seldom,
      closeFriendOf: fc.boolean(),
      mute: fc.constantFrom(
        {},
        {},
        { mutedAt: new Date(0) },
        { mutedAt: new Date(0), mutedUntil: new Date(1) },
      ),
    }),
  ),
  posts: exactly(
    POSTS,
    fc.record({
      by: fc.nat(ACCOUNTS - 1),
      form: fc.constantFrom('plain', 'plain', 'reply', 'repost'),
      of: fc.nat(),
      audience: fc.constantFrom(0, 0, 1, 2, 3, SPACE),
      kind: fc.constantFrom('post', 'review'),
      moderation: fc.constantFrom(...Array(5).fill(CLEAR), ...MODERATION_STATES.keys()),
      isDeleted: seldom,
    }),
  ),
});

let lastId = 1000n;

/** Stores a scene's rows as they are, which reaches states that are rare through the API. Its first account is the viewer. */
async function store({ accounts, ties, posts }, spaceId) {
  const { prisma } = app.platform.db;
  const users = accounts.map((flags) => {
    const name = `generated_${++lastId}`;
    return { ...flags, id: lastId, subject: name, handle: name, displayName: name, createdAt: new Date() };
  });
  const rows = [];
  for (const { by, form, of, audience, kind, moderation, isDeleted } of posts) {
    const plain = rows.filter((row) => !row.repostId && !row.replyToId);
    const other = plain[of % plain.length];
    const own = {
      id: ++lastId,
      authorId: users[by].id,
      text: '',
      kind,
      moderation,
      deletedAt: isDeleted ? new Date() : null,
    };
    if (!other || form === 'plain')
      rows.push({ ...own, audience, spaceIds: audience === SPACE ? [spaceId] : [] });
    else if (form === 'repost')
      rows.push({
        ...own,
        deletedAt: null,
        moderation: CLEAR,
        kind: other.kind,
        repostId: other.id,
        repostAuthorId: other.authorId,
      });
    else {
      const { id, authorId } = other;
      rows.push({ ...own, replyToId: id, replyToAuthorId: authorId, rootId: id, rootAuthorId: authorId });
    }
  }
  await prisma.user.createMany({ data: users });
  await prisma.relationship.createMany({
    data: ties.slice(1).map(({ mute, ...tie }, at) => ({
      ...tie,
      ...mute,
      version: 1,
      userId: users[0].id,
      otherId: users[at + 1].id,
    })),
  });
  await prisma.post.createMany({ data: rows });
  return {
    viewerId: users[0].id,
    authorIds: users.map(({ id }) => id),
    keys: rows.map(({ id, authorId }) => ({ id, authorId })),
  };
}

const ofPost = (sql) => `SELECT id FROM posts WHERE author_id = ANY(:authorIds) AND ${sql}`;
const ofAuthor = (sql) => ofPost(`author_id IN (SELECT id FROM users WHERE id = ANY(:authorIds) AND ${sql})`);
const NO_REPOST = { name: 'no repost', allows: ({ repost }) => !repost };
const FILTERS = [null, ['review']].flatMap((kinds) =>
  [true, false].flatMap((reposts) => [true, false].map((replies) => ({ kinds, reposts, replies }))),
);

const asViewer =
  (rules) =>
  ({ viewerId }) => ({ viewer: { id: viewerId, isStaff: false }, rules });
const forEveryone = asViewer([{ name: 'for everyone', allows: isForEveryone }, NO_REPOST]);
const discoverable = asViewer([{ name: 'discoverable', allows: isDiscoverable }, NO_REPOST]);

/** Each prefilter as a query for the ids that pass it, with the reading that it runs ahead of. */
const CASES = [
  [ofPost(FOR_EVERYONE_SQL.post), forEveryone],
  [ofPost(FOR_EVERYONE_SQL.postByTime), forEveryone],
  [ofAuthor(FOR_EVERYONE_SQL.author), forEveryone],
  [ofAuthor(FOR_EVERYONE_SQL.shownAuthor), () => discoverable({ viewerId: null })],
  ...FILTERS.map((filter) => {
    const [where, isByKind] = [NARROWINGS[narrowingOf(filter)], narrowingOf(filter) === 'by-kind'];
    // The narrowing with replies also serves the list that has SPACE posts.
    const readingOf = (stored) =>
      asViewer([...rulesOf(filter), ...(filter.replies ? [] : [byOneOf(stored.authorIds)])])(stored);
    return [ofPost(isByKind ? `${where} AND kind = 'review'` : where), readingOf];
  }),
];

function select(text, { authorIds }) {
  const { statement, valuesIn } = numbered({ types: { authorIds: 'bigint[]' }, text });
  return app.platform.db.query(statement, ...valuesIn({ authorIds }));
}

test('every prefilter of the policy has a case here', () => {
  const all = Object.values(prefilters).flatMap((sql) =>
    typeof sql === 'string' ? sql : Object.values(sql),
  );
  expect(all.filter((sql) => sql !== REACH_SQL && !CASES.some(([text]) => text.includes(sql)))).toEqual([]);
});

test('no prefilter drops an entry that the rules show, and each drops some', async () => {
  const totals = CASES.map(() => ({ shown: 0, dropped: 0 }));
  const [space] = await upsertSpaces(app.staff, [{ key: 'page', space: { name: 'A page', ...PAGE } }]);
  const holds = async (scene) => {
    const stored = await store(scene, BigInt(space.id.slice(1)));
    const context = backgroundContext(app.platform, 'test');
    for (const [at, [text, readingOf]] of CASES.entries()) {
      const passed = (await select(text, stored)).map(({ id }) => id);
      const shown = (await checkEntries(context, readingOf(stored), stored.keys)).filter(Boolean);
      expect(
        shown.map(({ key }) => key.id).filter((id) => !passed.includes(id)),
        text,
      ).toEqual([]);
      totals[at].shown += shown.length;
      totals[at].dropped += POSTS - passed.length;
    }
    const reaches = await select(
      `SELECT audience, is_private AS "author.isPrivate", ${REACH_SQL} AS reach,
        moderation, ${isWithheldSql()} AS withheld FROM posts JOIN users ON users.id = author_id
        WHERE author_id = ANY(:authorIds)`,
      stored,
    );
    expect(reaches.map(({ reach }) => reach)).toEqual(reaches.map(reachOf));
    expect(reaches.map(({ withheld }) => withheld)).toEqual(reaches.map(isWithheld));
  };
  await fc.assert(fc.asyncProperty(fc.noBias(scenes), holds), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: 30,
  });
  expect(totals.filter(({ shown, dropped }) => shown === 0 || dropped === 0)).toEqual([]);
});
