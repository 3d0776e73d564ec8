import { defineCountAudit, defineIndexAudit, expiryOfDays, type Feature } from '@fanline/platform';
import { auditBells } from './audit-bells.ts';
import { auditFollowingCounts } from './audit.ts';
import { eraseFollowers, eraseOwnRows } from './erase.ts';
import { blockEnded, blockStarted, followIndexed } from './events.ts';
import { FOLLOWERS, indexFollowers } from './followers.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

const EMPTIED = 'An emptied row keeps its version, so that a late event cannot bring the follow back.';
const ZERO = 'The counts are zero, and late events may still move them.';

/** The one row that holds an account's follow, block, mute, close friendship and dismissal of another, and the index of its follows. */
export const relationships: Feature = {
  name: 'relationships',
  sdl,
  resolvers,
  tables: {
    relationships: { owner: 'user_id', keptAfterErasure: EMPTIED },
    followers: { owner: 'user_id', keptAfterErasure: EMPTIED },
    bells: { owner: 'user_id' },
    following_counts: { owner: 'user_id', keptAfterErasure: ZERO },
    follower_counts: { owner: 'user_id', keptAfterErasure: ZERO },
    follower_days: { owner: 'user_id', keptAfterErasure: ZERO, expiry: expiryOfDays(FOLLOWERS) },
  },
  events: [...FOLLOWERS.changes, followIndexed, blockStarted, blockEnded],
  subscribers: [indexFollowers],
  audits: [defineIndexAudit(FOLLOWERS), defineCountAudit(FOLLOWERS), auditFollowingCounts, auditBells],
  erasure: [eraseOwnRows, eraseFollowers],
};
