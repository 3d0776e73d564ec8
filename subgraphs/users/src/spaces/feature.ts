import {
  defineCountAudit,
  defineIndexAudit,
  defineIndexSubscriber,
  type Feature,
  type Table,
} from '@fanline/platform';
import { CREATE_SKIPPED_SPACES } from './bulk-names.ts';
import { eraseMemberships, sweepMembers } from './erase.ts';
import { spaceCreated, spaceDeleted, spaceUpdated } from './events.ts';
import { MEMBERS } from './members.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { membersTransfer } from './transfer-members.ts';
import { spacesTransfer } from './transfer.ts';

export const OF_A_SPACE: Table = { owner: 'space_id', isOfSpaces: true };

/** Spaces and their members. The posts subgraph places posts in them. */
export const spaces: Feature = {
  name: 'spaces',
  settings,
  sdl,
  resolvers,
  models: { Space: '../visibility/spaces.ts#Space', MemberEdge: 'lists.ts#MemberEdge' },
  prices: { 'Query.spacesByKey': { forEachOf: 'keys' } },
  tables: {
    spaces: { owner: 'id', isOfSpaces: true },
    space_keys: { shardBy: 'key' },
    space_terms: OF_A_SPACE,
    memberships: {
      owner: 'user_id',
      keptAfterErasure:
        'An emptied row keeps its version, so that a late event cannot bring the membership back.',
    },
    space_members: OF_A_SPACE,
    space_member_counts: OF_A_SPACE,
  },
  events: [spaceCreated, spaceUpdated, spaceDeleted, ...MEMBERS.changes],
  subscribers: [defineIndexSubscriber(MEMBERS), sweepMembers],
  audits: [defineIndexAudit(MEMBERS), defineCountAudit(MEMBERS)],
  erasure: [eraseMemberships],
  transfers: [spacesTransfer, membersTransfer],
  beforeImportStarts: (session) => session.run(CREATE_SKIPPED_SPACES),
};
