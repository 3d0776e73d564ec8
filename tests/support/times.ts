// Makes time pass for one post, by moving a far-off time in its row into the past. It waits for no worker.
import { until } from './launch.ts';

export const FAR_OFF = '2999-01-01T00:00:00.000Z';

/** The moment is then past even on a clock that a fault run has set back. */
const AGO_MS = 600_000;

/**
 * It takes the author's lock, unless the test `holdsLock`, or a worker that is acting on the post's other moment would overwrite `due_at`. The journal
 * names only this row, so the servers keep the rest of their memory. Postgres may be down meanwhile.
 */
function bringForward(app, post, changeTo, isAhead, { holdsLock = false } = {}) {
  const [id, authorId] = post.id.slice(1).split('_');
  return until(() => {
    const moment = `'${new Date(Date.now() - AGO_MS).toISOString()}'`;
    const sql = `SELECT FROM post_counts WHERE user_id = ${authorId} ${holdsLock ? '' : 'FOR UPDATE'};
      UPDATE posts SET ${changeTo(moment)}, due_at = least(due_at, ${moment})
        WHERE author_id = ${authorId} AND id = ${id} AND ${isAhead} AND deleted_at IS NULL;
      INSERT INTO journal (keys) VALUES ('{"post ${authorId}:${id}"}')`;
    return app.pool.query(sql).catch(() => false);
  });
}

/** For a post whose `expiresAt` is FAR_OFF. */
export const expireNow = (app, post) =>
  bringForward(app, post, (moment) => `expires_at = ${moment}`, `expires_at = '${FAR_OFF}'`);

/** For a poll whose `closesAt` is FAR_OFF. */
export const closePollNow = (app, post, options) =>
  bringForward(
    app,
    post,
    (moment) => `poll = replace(poll, '${FAR_OFF}', ${moment})`,
    `poll LIKE '%${FAR_OFF}%'`,
    options,
  );
