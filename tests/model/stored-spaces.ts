// Reads the truth about spaces from Postgres. It reads no index and no count.
import { until } from '../support/launch.ts';
import { Space } from './space.ts';
import { statusIn } from './stored-moderation.ts';

const STATES = ['NONE', 'REQUESTED', 'MEMBER', 'INVITED', 'BANNED'];
const ROLES = [null, 'MEMBER', 'MODERATOR', 'OWNER'];
const rowIdOf = ({ id }) => id.slice(1);

/** The account's row in the space, once it passes the check. Postgres may be down meanwhile. */
const tieWhen = (app, space, account, check) =>
  until(() =>
    app
      .sql(
        'SELECT state, since FROM memberships WHERE user_id = $1 AND space_id = $2',
        rowIdOf(account),
        rowIdOf(space),
      )
      .then(
        ([row = { state: 0 }]) => check(row) && row,
        () => false,
      ),
  );

/** Who has been a member longest goes by the servers' clocks, which the API does not show. */
export async function dateNewTies({ app, model }) {
  for (const space of model.spaces)
    for (const [account, tie] of space.ties)
      tie.since ??= (await tieWhen(app, space, account, () => true)).since;
}

/** A worker ends a deleted account's memberships. Until it has, nobody can say who will own those spaces. */
export async function untilLeft(app, spaces, account) {
  for (const space of spaces) await tieWhen(app, space, account, ({ state }) => state === 0);
}

/** Gives the spaces by the numbers in their ids. */
export async function loadSpaces(app, model, accounts, ties) {
  // A repeated request may have made a space that no client was told of.
  const spaces = new Map(model.spaces.map((space) => [rowIdOf(space), space]));
  for (const { space_id: id } of ties) if (!spaces.has(id)) spaces.set(id, new Space({ id: `s${id}` }));
  model.spaces = [...spaces.values()];
  for (const space of model.spaces) Object.assign(space, { deleted: true, ties: new Map() });
  for (const row of await app.sql('SELECT * FROM spaces WHERE id = ANY($1::bigint[])', [...spaces.keys()])) {
    const { key, reading, posting, joining, deleted, is_listed: isListed, has_posts: hasPosts } = row;
    Object.assign(spaces.get(row.id), statusIn(row), {
      key,
      reading,
      posting,
      joining,
      deleted,
      isListed,
      hasPosts,
    });
  }
  for (const row of ties.filter(({ state }) => state !== 0)) {
    const state = STATES[row.state];
    const tie = { state, role: ROLES[row.role], inHomeFeed: row.in_home_feed, since: row.since, askedOf: [] };
    spaces.get(row.space_id).ties.set(accounts.get(row.user_id), tie);
  }
  return spaces;
}
