import type { Feature } from '@fanline/platform';
import { indexTags } from './indexing.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { auditTags, eraseTags, indexAllTags, indexTagsOfAccount, tagsInstalled } from './upkeep.ts';

export const tags: Feature = {
  name: 'tags',
  settings,
  sdl,
  resolvers,
  prices: { 'Post.tags': { usualItems: 5, mostItems: 30 } },
  sameForAll: ['Post.tags', 'Tag.name', 'Tag.start', 'Tag.end'],
  tables: { tagged_posts: { shardBy: 'tag' } },
  events: [tagsInstalled],
  subscribers: [indexTags, indexAllTags, indexTagsOfAccount],
  audits: [auditTags],
  erasure: [eraseTags],
};
