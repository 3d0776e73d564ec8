import { defineSweep, sweepLinks, type Platform, type Statement, type SweepStep } from '@fanline/platform';
import { lockAccount } from '../posts/count.ts';
import { postDeleted } from '../posts/events.ts';
import { dropCounts, MARKS, removeMarks } from './association.ts';

/** Removes the next batch of the marks whose key on that side starts with the prefix. */
const removeNext = (
  platform: Platform,
  side: 'forward' | 'index',
  prefix: string,
  after: string | null,
): Promise<string | null> =>
  sweepLinks(MARKS, platform, { side, prefix, after }, (links) => removeMarks(platform, links));

export const sweepMarks = defineSweep('sweep-marks', postDeleted, [
  {
    name: 'marks',
    run: (platform, { userId, data }, after) =>
      removeNext(platform, 'index', `${userId}:${data.post}`, after),
  },
  {
    name: 'counts',
    run: (platform, { userId, data }) =>
      dropCounts(platform, { authorId: userId, id: BigInt(data.post) }).then(() => null),
  },
]);

export const eraseOwnMarks: SweepStep = {
  name: 'own-marks',
  async run(platform, { userId }, after) {
    // A mark that saw the account alive holds this lock until it commits.
    if (after === null) await platform.db.transaction((tx) => lockAccount(tx, userId));
    return removeNext(platform, 'forward', String(userId), after);
  },
};

export const eraseMarksOnPosts: SweepStep = {
  name: 'marks-on-posts',
  run: (platform, { userId }, after) => removeNext(platform, 'index', String(userId), after),
};

function eraseCounts(name: string, table: string): SweepStep {
  const deleteBatch: Statement<{ id: bigint }> = {
    name: `erase-${name}`,
    text: `DELETE FROM ${table} WHERE author_id = $1 AND post_id = ANY(array(
      SELECT post_id FROM ${table} WHERE author_id = $1 AND post_id > $2 ORDER BY post_id LIMIT 1000)) RETURNING post_id AS id`,
  };
  return {
    name,
    async run({ db }, { userId }, after) {
      const erased = await db.query(deleteBatch, userId, after ?? -1);
      return erased.length > 0 ? String(erased.reduce((last, { id }) => (id > last ? id : last), 0n)) : null;
    },
  };
}

export const eraseMarkCounts = [
  eraseCounts('mark-counts', 'marker_counts'),
  eraseCounts('overlap-counts', 'marker_overlap_counts'),
];
