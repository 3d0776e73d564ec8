// Reads the truth about moderation from Postgres.
import { until } from '../support/launch.ts';
import { STATE_AFTER } from './docket.ts';

const POST_STATES = ['CLEAR', 'REMOVED', 'HELD', 'LIMITED', 'WITHDRAWN'];
const REPLY_POLICIES = ['EVERYONE', 'FOLLOWERS', 'FOLLOWED', 'MENTIONED', 'NOBODY'];

/** For the row of an account or a space. */
export const statusIn = ({ moderation, suspended, limited, labels, server_data: json }) => ({
  state: moderation ?? (suspended ? 'SUSPENDED' : limited ? 'LIMITED' : 'CLEAR'),
  moderatorLabels: labels.toSorted(),
  serverData: JSON.parse(json),
});

export const statusInPost = (row) => ({
  ...statusIn({ ...row, moderation: POST_STATES[row.moderation], labels: row.moderator_labels }),
  replyPolicy: REPLY_POLICIES[row.reply_policy],
  isQuotable: row.is_quotable,
  label: row.labels[0] ?? null,
});

/** Puts a decision's end in the past, and waits until a worker has undone it. Postgres may be down meanwhile. */
export const bringEndForward = (app, target, number) =>
  until(() =>
    app.pool
      .query(`UPDATE decisions SET until = '2001-01-01' WHERE target_id = $1 AND number = $2 AND in_force`, [
        target.id,
        number,
      ])
      .then(
        ({ rowCount }) => rowCount === 0,
        () => false,
      ),
  );

/** What no order of reports and decisions could have led to. */
export async function impossibleInCases(app, { accounts, spaces, posts }) {
  const owners = [...accounts, ...spaces];
  const [decisions, cases, reports] = await Promise.all(
    ['decisions', 'cases', 'reports'].map((table) =>
      app.sql(
        `SELECT * FROM ${table} WHERE owner_id = ANY($1::bigint[])`,
        owners.map(({ id }) => id.slice(1)),
      ),
    ),
  );
  const stateOf = ({ id }) => {
    const standing = decisions.filter(
      (row) => row.target_id === id && row.in_force && row.action in STATE_AFTER,
    );
    return STATE_AFTER[standing.toSorted((a, b) => b.number - a.number)[0]?.action] ?? 'CLEAR';
  };
  const isLost = ({ target_id: id, round }) => {
    const found = cases.find((row) => row.target_id === id && row.space_id === '0');
    return !found || (!found.is_open && found.round <= round);
  };
  const erased = accounts.filter(({ deleted }) => deleted).map(({ id }) => id.slice(1));
  return [
    ...[...owners, ...posts]
      .filter((it) => !it.deleted && it.state !== 'WITHDRAWN' && it.state !== stateOf(it))
      .map(() => 'a state that is not that of the decision in force'),
    ...reports.filter(isLost).map(() => 'a report that is neither decided nor in the queue'),
    ...[...decisions, ...cases, ...reports]
      .filter((row) => erased.includes(row.owner_id))
      .map(() => 'a case about a deleted account'),
  ];
}
