import { defineSweep, sweepLinks, type SweepStep } from '@fanline/platform';
import { lockPosts } from '../posts/count.ts';
import { postDeleted } from '../posts/events.ts';
import { MARKS, removeMarks } from './association.ts';

export const sweepMarks = defineSweep('sweep-marks', postDeleted, [
  {
    name: 'marks',
    run: (platform, { userId, data }, after) =>
      sweepLinks(MARKS, platform, { side: 'index', prefix: `${userId}:${data.post}`, after }, (links) =>
        removeMarks(platform, links),
      ),
  },
]);

export const eraseOwnMarks: SweepStep = {
  name: 'own-marks',
  async run(platform, { userId }, after) {
    // A mark that saw the account alive holds this lock until it commits.
    if (after === null) await platform.db.transaction((tx) => lockPosts(tx, userId));
    return sweepLinks(MARKS, platform, { side: 'authority', prefix: String(userId), after }, (links) =>
      removeMarks(platform, links),
    );
  },
};

export const eraseMarksOnPosts: SweepStep = {
  name: 'marks-on-posts',
  run: (platform, { userId }, after) =>
    sweepLinks(MARKS, platform, { side: 'index', prefix: String(userId), after }, (links) =>
      removeMarks(platform, links),
    ),
};
