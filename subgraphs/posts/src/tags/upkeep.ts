// The work that visits many posts for the index of tags: its first fill, a change of privacy, an erasure, and the audit.
import { defineSweep, type EventKind } from '@fanline/platform';
import { privacyChanged } from '@fanline/users';
import { defineIndexUpkeep } from '../posts/index-upkeep.ts';
import { findDrift, indexTags, MAY_HAVE_TAGS, syncTags } from './indexing.ts';

/** `migrate --finish` emits this for the posts of an earlier release. It belongs to no account, and so has the id 0. */
export const tagsInstalled: EventKind = { name: 'tags.installed', lane: 'sweep' };

const upkeep = defineIndexUpkeep({
  name: 'tags',
  table: 'tagged_posts',
  mayBeIndexed: MAY_HAVE_TAGS,
  installed: tagsInstalled,
  subscriber: indexTags,
  postsAtOnce: () => 500,
  findDrift,
  sync: syncTags,
  describe: ({ missing, stale }) => `has ${missing.length} missing, ${stale.length} stale`,
});

export const indexAllTags = defineSweep('index-all-tags', tagsInstalled, [
  upkeep.ofEveryone('posts'),
  upkeep.ofEveryone('index'),
]);

export const eraseTags = upkeep.ofAccount('index');

export const indexTagsOfAccount = defineSweep('index-tags-of-account', privacyChanged, [
  eraseTags,
  upkeep.ofAccount('posts'),
]);

export const auditTags = upkeep.audit;
