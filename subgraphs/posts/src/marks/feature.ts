import { defineCountAudit, defineIndexAudit, defineIndexSubscriber, type Feature } from '@fanline/platform';
import { MARKS } from './association.ts';
import sdl from './schema.graphql';
import { eraseMarkCounts, eraseMarksOnPosts, eraseOwnMarks, sweepMarks } from './sweeps.ts';

/** What reactions and reposts share: their rows, index, counts, sweeps and audits. */
export const marks: Feature = {
  name: 'marks',
  sdl,
  tables: {
    marks: { owner: 'user_id' },
    markers: { owner: 'author_id' },
    marker_counts: { owner: 'author_id' },
  },
  events: MARKS.changes,
  subscribers: [defineIndexSubscriber(MARKS), sweepMarks],
  audits: [defineIndexAudit(MARKS), defineCountAudit(MARKS)],
  erasure: [eraseOwnMarks, eraseMarksOnPosts, eraseMarkCounts],
};
