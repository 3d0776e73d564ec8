import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { eraseOwned } from '@fanline/users';
import { endDecisions } from './end-decisions.ts';
import { appealMade, reportMade } from './events.ts';
import { completeImportedStatuses } from './imported.ts';
import { resolvers } from './resolvers.ts';
import { MOST_DECISIONS, MOST_REPORTS } from './rows.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { transfers } from './transfer.ts';
import { auditReportCounts, eraseAppealTexts, eraseReportTexts } from './upkeep.ts';

/** Reports, the queues of cases, and the mutations that decide and appeal. The users subgraph's `cases` stores the decisions. */
export const moderation: Feature = {
  name: 'moderation',
  settings,
  sdl,
  resolvers,
  models: { ModerationCase: 'queue.ts#ShownCase', Report: 'case.ts#ShownReport' },
  prices: {
    'Query.moderationCases': LONG_READ_PRICE,
    'ModerationCase.latestReports': { usualItems: 2, mostItems: MOST_REPORTS },
    'ModerationCase.decisions': { usualItems: 2, mostItems: MOST_DECISIONS },
  },
  tables: {
    reports: { owner: 'owner_id' },
    report_counts: { owner: 'owner_id' },
    reported_contents: { owner: 'owner_id' },
  },
  events: [reportMade, appealMade],
  jobs: [endDecisions],
  audits: [auditReportCounts],
  erasure: [
    eraseOwned('reported_contents', 'digest'),
    eraseOwned('reports', 'reporter_id'),
    eraseOwned('report_counts', 'reason, slot'),
    eraseReportTexts,
    eraseAppealTexts,
  ],
  transfers,
  beforeImportCommits: completeImportedStatuses,
};
