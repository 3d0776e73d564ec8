// A file has a row for each member of each list, and for an empty list a row with no member. A list is known by its name.
import { CREATED_AT_HEADERS, headers, isoTimeSql, ofOwnerSql } from '@fanline/platform';
import type { BulkSession, Comparison, Transfer } from '@fanline/platform';
import { lockAccounts } from '@fanline/posts';
import {
  dropUnusedAccounts,
  isNotDeletedSql,
  NAME_TYPE,
  NAMED_BEFORE,
  resolveNames,
  TIME_TYPE,
} from '@fanline/users';
import { checkListName } from './change.ts';
import { MOST_LISTS, MOST_MEMBERS, parseListId } from './list.ts';

/** The staged rows, with the ids of their accounts. */
const GIVEN = `(SELECT staged.*, owner.id AS user_id, member.id AS member_id FROM staged
  JOIN names owner ON owner.name = user_name LEFT JOIN names member ON member.name = member_name) AS given`;

/** Under `--sync`, takes out the members and then the lists that the file lacks. */
async function removeGone(session: BulkSession): Promise<void> {
  const remove = async (table: string, key: string[], rows: Omit<Comparison, 'given'>): Promise<void> => {
    if ((await session.findGone({ ...rows, given: GIVEN })) === 0) return;
    await lockAccounts(session, '(SELECT user_id AS id FROM gone) AS owners');
    const isSame = key.map((column) => `${table}.${column} = gone.${column}`);
    await session.run(`DELETE FROM ${table} USING gone WHERE ${isSame.join(' AND ')}`);
  };
  await remove('list_members', ['user_id', 'list_id', 'member_id'], {
    stored: `SELECT list.user_id, name, list_id, member_id FROM user_lists list JOIN list_members ON list_members.user_id = list.user_id AND list_id = id
      WHERE ${isNotDeletedSql('list.user_id')} AND ${isNotDeletedSql('member_id')}`,
    key: 'user_id, name, member_id',
  });
  await remove('user_lists', ['user_id', 'id'], {
    stored: `SELECT user_id, name, id FROM user_lists WHERE ${isNotDeletedSql('user_id')}`,
    key: 'user_id, name',
  });
  // Members whose accounts are deleted were not compared.
  await session.run(
    'DELETE FROM list_members USING gone WHERE list_members.user_id = gone.user_id AND list_id = id',
  );
}

/** Fills the table `all_lists` with the owners' lists, old and new, and returns how many are new. */
async function storeLists(session: BulkSession): Promise<number> {
  await session.derive(
    'kept_lists',
    'SELECT user_id, id, name FROM user_lists WHERE user_id IN (SELECT id FROM names)',
  );
  const count = await session.derive(
    'given_lists',
    `SELECT user_id, name, min(line) AS first, min(id) AS given_id FROM ${GIVEN} GROUP BY 1, 2`,
  );
  await session.derive(
    'all_lists',
    `SELECT user_id, name, kept.id IS NULL AS is_new,
      coalesce(kept.id, given_id, ${session.newIds('row_number() OVER (ORDER BY first)', count)}) AS list_id,
      row_number() OVER (PARTITION BY user_id ORDER BY kept.id IS NULL, first) AS number
    FROM given_lists FULL JOIN kept_lists kept USING (user_id, name)`,
  );
  const reject = (fault: string, lists: string): Promise<number> =>
    session.reject(`SELECT line, '${fault}' FROM ${GIVEN} JOIN (${lists}) AS bad USING (user_id, name)`);
  await reject(
    `the account would have more than ${MOST_LISTS} lists`,
    `SELECT * FROM all_lists WHERE is_new AND number > ${MOST_LISTS}`,
  );
  await reject(
    'another list of the account has this fanline_id',
    `SELECT * FROM (SELECT *, min(number) OVER (PARTITION BY user_id, list_id) AS holder FROM all_lists) AS lists WHERE number > holder`,
  );
  const imported = `${GIVEN} JOIN all_lists USING (user_id, name)`;
  await session.show('add', `SELECT DISTINCT user_id, name FROM ${imported} WHERE is_new`);
  await session.mapIds(
    'list',
    `SELECT DISTINCT name, user_name, 'l' || list_id || '_' || user_id FROM ${imported}`,
  );
  return session.run(`INSERT INTO user_lists (user_id, id, name)
    SELECT DISTINCT user_id, list_id, name FROM ${imported} WHERE is_new`);
}

async function storeMembers(session: BulkSession): Promise<{ imported: number; updated: number }> {
  await session.derive(
    'stored_members',
    'SELECT user_id, list_id, member_id FROM list_members WHERE user_id IN (SELECT id FROM names)',
  );
  await session.derive(
    'kept_members',
    'SELECT stored_members.* FROM stored_members JOIN users ON users.id = member_id WHERE NOT deleted',
  );
  await session.derive(
    'all_members',
    `SELECT user_id, list_id, member_id, line, at, kept.member_id IS NULL AS is_new,
      row_number() OVER (PARTITION BY user_id, list_id ORDER BY kept.member_id IS NULL, line) AS number
    FROM (SELECT user_id, list_id, member_id, min(line) AS line, min(at) AS at FROM ${GIVEN} JOIN all_lists USING (user_id, name)
      WHERE member_id IS NOT NULL GROUP BY 1, 2, 3) AS members FULL JOIN kept_members kept USING (user_id, list_id, member_id)`,
  );
  await session.reject(
    `SELECT line, 'the list would have more than ${MOST_MEMBERS} members' FROM all_members WHERE is_new AND number > ${MOST_MEMBERS}`,
  );
  const retimed = `(SELECT user_id, list_id, member_id, at FROM all_members WHERE ${session.isSync} AND NOT is_new) AS given`;
  const updated = await session.run(`UPDATE list_members stored SET added_at = at FROM ${retimed}
    WHERE stored.user_id = given.user_id AND stored.list_id = given.list_id AND stored.member_id = given.member_id AND added_at <> at`);
  await session.show(
    'add',
    `SELECT user_id, name, member_id FROM all_members JOIN staged USING (line) WHERE is_new`,
  );
  const imported = await session.run(`INSERT INTO list_members (user_id, list_id, member_id, added_at)
    SELECT user_id, list_id, member_id, coalesce(at, now()) FROM all_members WHERE is_new AND number <= ${MOST_MEMBERS}`);
  return { imported, updated };
}

export const listsTransfer: Transfer = {
  name: 'lists',
  columns: {
    user: headers('owner ownerid subject'),
    list: headers('name listname title'),
    member: headers('memberid target targetid accountaddress'),
    created_at: [...CREATED_AT_HEADERS, 'addedat'],
    fanline_id: [],
  },
  required: 3,
  isPair: true,
  hasOwnWords: true,
  staged: { user_name: NAME_TYPE, name: NAME_TYPE, member_name: NAME_TYPE, at: TIME_TYPE, id: 'bigint' },
  stage: (row) => [
    row.name('user'),
    checkListName('list', row.text('list') ?? ''),
    row.text('member') === undefined ? null : row.name('member'),
    row.pastTime('created_at'),
    row.id((text) => parseListId(text)?.id ?? null),
  ],
  async load(session) {
    const created = await resolveNames(session, ['user_name', 'member_name']);
    await lockAccounts(
      session,
      `(SELECT names.id FROM ${NAMED_BEFORE} AS names JOIN staged ON user_name = names.name) AS owners`,
    );
    await removeGone(session);
    const lists = await storeLists(session);
    const { imported, updated } = await storeMembers(session);
    const repeats = (await session.count('staged WHERE member_name IS NOT NULL')) - imported - updated;
    const unused = await dropUnusedAccounts(session, ['user_name', 'member_name']);
    return {
      imported,
      updated,
      'lists created': lists,
      'accounts created': created - unused,
      'repeats skipped': repeats,
    };
  },
  exportSql(ownerId) {
    const names =
      ownerId === undefined
        ? 'owner.subject AS "user", name AS list, member.subject AS member'
        : `name AS list, 'u' || member_id AS member_id, CASE WHEN NOT member.suspended THEN member.handle END AS member_handle`;
    const ofOwner =
      ownerId === undefined
        ? ''
        : `AND id IN (SELECT member_id FROM list_members WHERE user_id = ${ownerId} OFFSET 0)`;
    // OFFSET 0 makes Citus gather the members first, since they live on other shards.
    return `SELECT ${names}, ${isoTimeSql('added_at')} AS created_at, 'l' || list.id || '_' || list.user_id AS fanline_id
      FROM user_lists list JOIN users owner ON owner.id = list.user_id
      LEFT JOIN (list_members JOIN (SELECT id, subject, handle, suspended FROM users WHERE NOT deleted ${ofOwner} OFFSET 0) member
        ON member.id = member_id) ON list_members.user_id = list.user_id AND list_id = list.id
      WHERE NOT owner.deleted ${ofOwnerSql('list.user_id', ownerId)} ORDER BY list.user_id, list.id, member_id`;
  },
};
