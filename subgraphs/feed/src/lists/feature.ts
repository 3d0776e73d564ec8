import { LONG_READ_PRICE, type Feature } from '@fanline/platform';
import { eraseLists } from './change.ts';
import { MOST_LISTS } from './list.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { listsTransfer } from './transfer.ts';

export const lists: Feature = {
  name: 'lists',
  sdl,
  resolvers,
  models: { UserList: 'list.ts#List' },
  prices: { 'Query.userLists': { usualItems: 10, mostItems: MOST_LISTS }, 'UserList.feed': LONG_READ_PRICE },
  tables: { user_lists: { owner: 'user_id' }, list_members: { owner: 'user_id' } },
  erasure: [eraseLists],
  transfers: [listsTransfer],
};
