// A row pins a post in a space, or with no space on the profile of its `user`.
import { CREATED_AT_HEADERS, isoTimeSql, ofOwnerSql, RowFault, storeBounded } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import {
  EXPORTED_SPACES,
  isLiveSpaceSql,
  lockSpaces,
  NAME_TYPE,
  publicSpaceIdSql,
  resolveSpaceColumn,
  SPACE_HEADERS,
  TIME_TYPE,
} from '@fanline/users';
import { SPACE } from '../policy/audience.ts';
import { ACT_COLUMNS, findPostsOfActs } from '../posts/bulk-acts.ts';
import { lockAccounts, publicIdSql } from '../posts/bulk.ts';
import { joinNamedSql, referenceIn, stagedReference } from '../posts/references.ts';
import { MOST_PINS } from './read.ts';
import { pinsGate } from './write.ts';

const KEY = 'owner_id, author_id, post_id';
const POST_ID = publicIdSql('author_id', 'post_id');

/** The stored pins that anyone can see, with their authors' subjects. OFFSET 0 makes Citus gather the pins first. */
const shownPinsSql = (ownerId?: bigint): string => `SELECT pins.*, subject
  FROM (SELECT * FROM pins WHERE ${isLiveSpaceSql('owner_id')} ${ofOwnerSql('owner_id', ownerId)} OFFSET 0) AS pins
    JOIN posts ON posts.author_id = pins.author_id AND posts.id = post_id JOIN users ON users.id = posts.author_id
  WHERE deleted_at IS NULL AND NOT deleted AND owner_id <> ALL(taken_out_of)`;

/** Fills the table `given` with the pins that `inSpace` and `onProfile` take, and returns how many posts had been taken out. */
async function findGiven(session: BulkSession): Promise<number> {
  await session.derive(
    'rows',
    `SELECT line, coalesce(space_id, author_id) AS owner_id, author_id, id AS post_id, at, user_name, space_id, deleted AS is_space_deleted
    FROM staged LEFT JOIN named_spaces USING (space) ${joinNamedSql('post')}`,
  );
  await session.derive(
    'checked',
    `SELECT line, owner_id = ANY(taken_out_of) AS is_taken_out, CASE WHEN is_space_deleted THEN 'the space was deleted'
      WHEN space_id <> ALL(space_ids) AND space_id IS NOT NULL THEN 'post must be one that the space lists'
      WHEN space_id IS NULL AND (subject <> user_name OR reply_to_id IS NOT NULL OR audience = ${SPACE})
        THEN 'with no space, post must be one of the user''s own, and no reply or SPACE post' END AS fault
    FROM rows JOIN posts ON posts.author_id = rows.author_id AND posts.id = post_id JOIN users ON users.id = posts.author_id`,
  );
  await session.reject('SELECT line, fault FROM checked WHERE fault IS NOT NULL');
  const takenOut = await session.run(
    'DELETE FROM staged USING checked WHERE staged.line = checked.line AND is_taken_out',
  );
  await session.derive(
    'given',
    `SELECT DISTINCT ON (${KEY}) line, ${KEY}, at FROM rows WHERE line IN (SELECT line FROM staged) ORDER BY ${KEY}, line`,
  );
  return takenOut;
}

/** Takes the locks, and removes the pins that `--sync` ends or that nobody can see. The table `kept` has the others of the file's places. */
async function removeOld(session: BulkSession): Promise<void> {
  await session.findGone({
    stored: `SELECT ${KEY} FROM (${shownPinsSql()}) AS shown`,
    given: 'given',
    key: KEY,
    shown: `CASE WHEN owner_id <> author_id THEN ${publicSpaceIdSql('owner_id')} END, ${POST_ID}`,
  });
  await session.derive(
    'pin_owners',
    'SELECT owner_id, owner_id = author_id AS is_profile FROM given UNION SELECT owner_id, owner_id = author_id FROM gone',
  );
  await lockSpaces(
    session,
    '(SELECT owner_id AS space_id FROM pin_owners WHERE NOT is_profile) AS pin_owners',
  );
  await lockAccounts(session, '(SELECT owner_id AS id FROM pin_owners WHERE is_profile) AS pin_owners');
  await session.derive('shown', shownPinsSql());
  await session.derive(
    'kept',
    `SELECT ${KEY}, created_at FROM shown JOIN pin_owners USING (owner_id) LEFT JOIN gone USING (${KEY}) WHERE gone.post_id IS NULL`,
  );
  await session.derive('held', `SELECT ${KEY} FROM pins JOIN pin_owners USING (owner_id)`);
  await session.derive('old', `SELECT ${KEY} FROM held EXCEPT SELECT ${KEY} FROM kept`);
  await session.run(`DELETE FROM pins USING old
    WHERE pins.owner_id = old.owner_id AND pins.author_id = old.author_id AND pins.post_id = old.post_id`);
}

async function loadPins(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await pinsGate(session);
  await resolveSpaceColumn(session);
  const skipped = await findPostsOfActs(session);
  const takenOut = await findGiven(session);
  await removeOld(session);
  const fault = `at most ${MOST_PINS} posts may be pinned in one place`;
  const tally = await storeBounded(session, {
    table: 'pins',
    key: KEY,
    most: MOST_PINS,
    fault,
    shown: 'space, post',
  });
  return { ...tally, ...skipped, 'taken out and skipped': takenOut };
}

export const pinsTransfer: Transfer = {
  name: 'pins',
  columns: {
    post: ACT_COLUMNS.post,
    space: SPACE_HEADERS,
    user: ACT_COLUMNS.user,
    created_at: [...CREATED_AT_HEADERS, 'pinnedat'],
    post_author: ACT_COLUMNS.post_author,
  },
  required: 1,
  isPair: false,
  staged: { ...stagedReference('post'), space: NAME_TYPE, user_name: NAME_TYPE, at: TIME_TYPE },
  stage(row) {
    const [post, space] = [referenceIn(row, 'post'), row.key('space') ?? null];
    if (post[0] === null) throw new RowFault('post is missing');
    if (space === null && row.text('user') === undefined) throw new RowFault('space or user must be given');
    return [...post, space, space === null ? row.name('user') : null, row.pastTime('created_at')];
  },
  load: loadPins,
  exportSql: (ownerId) => `SELECT ${POST_ID} AS post, space_name AS space,
      CASE WHEN owner_id = author_id THEN subject END AS "user", ${isoTimeSql('created_at')} AS created_at
    FROM (${shownPinsSql(ownerId)}) AS shown LEFT JOIN ${EXPORTED_SPACES} ON space_id = owner_id ORDER BY ${KEY}`,
};
