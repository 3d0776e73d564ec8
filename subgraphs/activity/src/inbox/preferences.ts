// Reads an account's inbox settings: for each type or kind of item, whose actions are listed and whether they are pushed.
import { defineOwnRead, perRequestByKey, type Context } from '@fanline/platform';
import type { InboxItemType, InboxSenders } from '../generated/resolvers.ts';
import { kindOf, type Topic } from './topic.ts';

export interface Preference {
  from: InboxSenders;
  push: boolean;
}

export interface Setting extends Preference {
  type: InboxItemType;
  kind: string | null;
}

export const DEFAULT: Preference = { from: 'EVERYONE', push: true };

export const readStored = defineOwnRead<Setting[]>({
  name: 'read-inbox-settings',
  types: { userId: 'bigint' },
  text: `SELECT json_agg(json_build_object('type', type, 'kind', nullif(kind, ''), 'from', senders, 'push', push) ORDER BY kind)
    FROM inbox_settings WHERE user_id = :userId`,
});

const storedOnce = perRequestByKey<bigint, Promise<Setting[] | null>>();

export const loadSettings = (context: Context, userId: bigint): Promise<Setting[] | null> =>
  storedOnce(context, userId, () => readStored(context.platform.db, { userId }));

export function preferenceFor(stored: Setting[] | null, topic: Topic): Preference {
  if (!stored) return DEFAULT;
  const kind = kindOf(topic);
  return stored.find((each) => each.type === topic.type.name && each.kind === kind) ?? DEFAULT;
}

export const isPushed = async (context: Context, ownerId: bigint, topic: Topic): Promise<boolean> =>
  preferenceFor(await loadSettings(context, ownerId), topic).push;
