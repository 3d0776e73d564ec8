import { probeSql, toColumns, type Statement, type SweepStep } from '@fanline/platform';

const BATCH = 2000;

const findActions: Statement<{ userId: bigint; callHash: string }> = {
  name: 'find-app-actions-of-actor',
  text: `SELECT user_id AS "userId", call_hash AS "callHash" FROM inbox_app_actions WHERE actor_id = $1 AND actor_id > 0 LIMIT ${BATCH}`,
};

const BLANK = 'UPDATE inbox_app_actions SET actor_id = 0, data = NULL';

const blank: Statement<never> = {
  name: 'blank-app-actions',
  text: `${BLANK} FROM unnest($1::bigint[], $2::text[]) AS found (owner, hash)
    WHERE ${probeSql(['user_id', 'call_hash'], ['owner', 'hash'])} AND actor_id = $3`,
  sharded: `${BLANK} WHERE user_id = ANY($1::bigint[]) AND call_hash = ANY($2::text[]) AND actor_id = $3`,
};

/** The app's data may tell of an action's actor. The row stays, with an actor that no account has, so that a repeat still does nothing. */
export const eraseAppData: SweepStep = {
  name: 'app-actions',
  async run({ db }, { userId }) {
    const found = await db.query(findActions, userId);
    if (found.length > 0)
      await db.query(blank, ...toColumns(found.map((row) => [row.userId, row.callHash])), userId);
    return found.length === BATCH ? 'more' : null;
  },
};
