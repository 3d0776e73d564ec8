import { CREATED_AT_HEADERS, headers, isoTimeSql, ofOwnerSql, type Transfer } from '@fanline/platform';
import { isNotDeletedSql, NAME_TYPE, resolveNames, TIME_TYPE } from '@fanline/users';
import { lockAccounts } from '../posts/bulk.ts';
import { checkWord, MOST_WORDS } from './words.ts';

const IS_LIVE = '(until IS NULL OR until > now())';

export const mutedWordsTransfer: Transfer = {
  name: 'muted_words',
  columns: {
    user: headers('userid accountid subject'),
    text: headers('word keyword phrase term value'),
    until: headers('expiresat expires muteduntil'),
    created_at: CREATED_AT_HEADERS,
  },
  required: 2,
  isPair: true,
  hasOwnWords: true,
  onlyHides: true,
  staged: { user_name: NAME_TYPE, text: 'text', key: NAME_TYPE, until: TIME_TYPE, at: TIME_TYPE },
  stage(row) {
    const { text, key } = checkWord(row.text('text') ?? '');
    return [row.name('user'), text, key, row.time('until'), row.pastTime('created_at')];
  },
  async load(session) {
    const ended = await session.run(`DELETE FROM staged WHERE NOT ${IS_LIVE}`);
    const created = await resolveNames(session, ['user_name']);
    // Of two rows for one word, here or stored, the one that hides it for longer counts.
    await session.derive(
      'given',
      `SELECT DISTINCT ON (names.id, key) staged.*, names.id AS user_id FROM staged JOIN names ON name = user_name
      ORDER BY names.id, key, until DESC NULLS FIRST, line`,
    );
    await session.findGone({
      stored: `SELECT user_id, key, text FROM muted_words WHERE ${IS_LIVE} AND ${isNotDeletedSql('user_id')}`,
      given: 'given',
      key: 'user_id, key',
      shown: 'user_id, text',
    });
    await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
    await session.run(
      'DELETE FROM muted_words words USING gone WHERE words.user_id = gone.user_id AND words.key = gone.key',
    );
    await session.derive(
      'kept',
      `SELECT user_id, key, until, created_at FROM muted_words WHERE ${IS_LIVE} AND user_id IN (SELECT id FROM names)`,
    );
    await session.reject(`SELECT line, 'the account would have more than ${MOST_WORDS} muted words' FROM (
      SELECT line, row_number() OVER (PARTITION BY user_id ORDER BY kept.key IS NULL, line) AS number
      FROM given FULL JOIN kept USING (user_id, key)) AS words WHERE number > ${MOST_WORDS} AND line IS NOT NULL`);
    const until = session.isSync && !session.hasColumn('until') ? 'kept.until' : 'given.until';
    const differs = session.isSync
      ? `kept.until IS DISTINCT FROM ${until} OR kept.created_at <> at`
      : `kept.until < coalesce(given.until, 'infinity')`;
    const changed = await session.derive(
      'changes',
      `SELECT user_id, key, text, ${until}, coalesce(at, created_at, now()) AS created_at, kept.key IS NULL AS is_new
      FROM given LEFT JOIN kept USING (user_id, key) WHERE line IN (SELECT line FROM staged) AND (kept.key IS NULL OR ${differs})`,
    );
    await session.show('add', 'SELECT user_id, text FROM changes WHERE is_new');
    await session.show('update', 'SELECT user_id, text FROM changes WHERE NOT is_new');
    await session.run(`INSERT INTO muted_words (user_id, key, text, until, created_at) SELECT user_id, key, text, until, created_at FROM changes
      ON CONFLICT (user_id, key) DO UPDATE SET until = excluded.until, created_at = excluded.created_at`);
    const updated = session.isSync ? await session.count('changes WHERE NOT is_new') : 0;
    const repeats = (await session.count('staged')) - changed;
    return {
      imported: changed - updated,
      updated,
      'accounts created': created,
      'that have ended skipped': ended,
      'repeats skipped': repeats,
    };
  },
  exportSql: (ownerId) => `SELECT subject AS "user", text, ${isoTimeSql('until')} AS until,
      ${isoTimeSql('muted_words.created_at')} AS created_at
    FROM muted_words JOIN users ON users.id = user_id WHERE NOT deleted AND ${IS_LIVE} ${ofOwnerSql('user_id', ownerId)}
    ORDER BY user_id, key`,
};
