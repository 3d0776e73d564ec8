import {
  defineCountAudit,
  defineIndexAudit,
  defineIndexSubscriber,
  expiryOfDays,
  type Feature,
} from '@fanline/platform';
import { MARKS } from './association.ts';
import { CREATE_IMPORTED_MARKS } from './bulk.ts';
import { markIndexed, reactionsCounted, reactionsImported } from './events.ts';
import { OVERLAPS } from './overlaps.ts';
import { kindsOf, settings } from './settings.ts';
import { eraseMarkCounts, eraseMarksOnPosts, eraseOwnMarks, sweepMarks } from './sweeps.ts';

/** What reactions, votes and reposts share: their rows, index, counts, sweeps and audits. */
export const marks: Feature = {
  name: 'marks',
  settings,
  checkSettings: kindsOf,
  tables: {
    marks: { owner: 'user_id' },
    markers: { owner: 'author_id' },
    marker_counts: { owner: 'author_id' },
    marker_overlaps: { owner: 'author_id' },
    marker_overlap_counts: { owner: 'author_id' },
    marker_days: {
      owner: 'author_id',
      keptAfterErasure: 'The counts are zero, and expire.',
      expiry: expiryOfDays(MARKS),
    },
  },
  events: [...MARKS.changes, markIndexed, reactionsCounted, reactionsImported],
  subscribers: [defineIndexSubscriber(MARKS), sweepMarks],
  audits: [defineIndexAudit(MARKS), defineCountAudit(MARKS), defineCountAudit(OVERLAPS)],
  erasure: [eraseOwnMarks, eraseMarksOnPosts, ...eraseMarkCounts],
  beforeImportStarts: (session) => session.run(CREATE_IMPORTED_MARKS),
};
