import {
  headers,
  ofOwnerSql,
  RowFault,
  type BulkSession,
  type Tally,
  type Transfer,
} from '@fanline/platform';
import { lockAccounts } from '@fanline/posts';
import { countRouteChanges, isNotDeletedSql, NAME_TYPE, resolveNames } from '@fanline/users';
import type { InboxItemType, InboxSenders } from '../generated/resolvers.ts';
import { checkSetting, MOST_KINDS, settingsGate } from './preferences-change.ts';
import { DEFAULT } from './preferences.ts';
import { ITEM_TYPES } from './types.ts';

const KEY = 'user_id, type, kind';
const TYPES = ITEM_TYPES.map(({ name }) => name as InboxItemType);
const SENDERS: InboxSenders[] = ['EVERYONE', 'FOLLOWED', 'NOBODY'];
const IS_DEFAULT = `senders = '${DEFAULT.from}' AND push = ${DEFAULT.push}`;

const choicesOf = <Name extends string>(names: Name[]): [[RegExp, Name][], string] => [
  names.map((name) => [new RegExp(`^${name}$`, 'i'), name]),
  `one of ${names.join(', ')}`,
];
const [TYPE_CHOICES, SENDER_CHOICES] = [choicesOf(TYPES), choicesOf(SENDERS)];

/** Only `--sync` changes or removes a stored setting, and then an empty cell leaves its part as it is. */
async function load(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await settingsGate(session);
  await session.reject(`SELECT line, 'line ' || first || ' gives the same type and kind another setting' FROM (
    SELECT line, first_value(line) OVER same AS first, (senders, push) IS DISTINCT FROM (first_value(senders) OVER same, first_value(push) OVER same) AS differs
    FROM staged WINDOW same AS (PARTITION BY user_name, type, kind ORDER BY line)) AS rows WHERE differs`);
  const created = await resolveNames(session, ['user_name']);
  await session.derive('earlier', 'SELECT * FROM inbox_settings WHERE user_id IN (SELECT id FROM names)');
  await session.derive(
    'given',
    `SELECT * FROM (SELECT DISTINCT ON (${KEY}) line, ${KEY}, coalesce(named.senders, earlier.senders, '${DEFAULT.from}') AS senders,
        coalesce(named.push, earlier.push, ${DEFAULT.push}) AS push
      FROM (SELECT staged.*, names.id AS user_id FROM staged JOIN names ON name = user_name) AS named LEFT JOIN earlier USING (${KEY})
      ORDER BY ${KEY}, line) AS whole WHERE NOT (${IS_DEFAULT})`,
  );
  const stored = `SELECT ${KEY} FROM inbox_settings WHERE ${isNotDeletedSql('user_id')}`;
  await session.findGone({ stored, given: 'given', key: KEY });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  await session.run(`DELETE FROM inbox_settings stored USING gone
    WHERE stored.user_id = gone.user_id AND stored.type = gone.type AND stored.kind = gone.kind`);
  await session.derive('kept', 'SELECT * FROM inbox_settings WHERE user_id IN (SELECT id FROM names)');
  await session.reject(`SELECT line, 'the account would have settings for more than ${MOST_KINDS} kinds' FROM (
    SELECT line, row_number() OVER (PARTITION BY user_id ORDER BY kept.push IS NULL, line) AS number
    FROM given FULL JOIN kept USING (${KEY}) WHERE kind <> '') AS rows WHERE number > ${MOST_KINDS}`);
  const changed = await session.derive(
    'changes',
    `SELECT given.*, kept.push IS NULL AS is_new FROM given LEFT JOIN kept USING (${KEY}) WHERE line IN (SELECT line FROM staged)
      AND (kept.push IS NULL OR (${session.isSync} AND (given.senders, given.push) <> (kept.senders, kept.push)))`,
  );
  await session.show('add', `SELECT ${KEY} FROM changes WHERE is_new`);
  await session.show('update', `SELECT ${KEY} FROM changes WHERE NOT is_new`);
  await session.run(`INSERT INTO inbox_settings (${KEY}, senders, push) SELECT ${KEY}, senders, push FROM changes
    ON CONFLICT (${KEY}) DO UPDATE SET senders = excluded.senders, push = excluded.push`);
  await countRouteChanges(
    session,
    '(SELECT user_id FROM changes UNION ALL SELECT user_id FROM gone) AS changed',
  );
  const updated = await session.count('changes WHERE NOT is_new');
  const repeats = (await session.count('staged')) - changed;
  return { imported: changed - updated, updated, 'accounts created': created, 'repeats skipped': repeats };
}

export const settingsTransfer: Transfer = {
  name: 'inbox_settings',
  columns: { user: headers('userid accountid subject'), type: [], kind: [], from: ['senders'], push: [] },
  required: 2,
  isPair: false,
  staged: { user_name: NAME_TYPE, type: NAME_TYPE, kind: NAME_TYPE, senders: 'text', push: 'boolean' },
  stage(row) {
    const [type, kind] = [row.choice('type', ...TYPE_CHOICES), row.text('kind')];
    const [from, push] = [row.choice('from', ...SENDER_CHOICES), row.boolean('push')];
    if (!type) throw new RowFault('type is missing');
    if (from === null && push === null) throw new RowFault('from and push are both missing');
    checkSetting({ type, kind, from, push });
    return [row.name('user'), type, kind ?? '', from, push];
  },
  load,
  exportSql: (ownerId) => `SELECT subject AS "user", type, nullif(kind, '') AS kind, senders AS "from", push
    FROM inbox_settings JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY ${KEY}`,
};
