// An account's inbox settings: for each type or kind of item, whose actions are listed and whether they are pushed.
import { badInput, checkCount, defineGate, defineOwnRead, perRequestByKey, Refusal } from '@fanline/platform';
import type { Context, Transaction } from '@fanline/platform';
import { asOwner, defineErasure } from '@fanline/posts';
import { countRouteChange, requireWriter } from '@fanline/users';
import type { InboxItemType, InboxSenders, InboxSettingInput } from '../generated/resolvers.ts';
import { checkItemKind, kindOf, type Topic } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

export const MOST_KINDS = 100;

export interface Preference {
  from: InboxSenders;
  push: boolean;
}

export interface Setting extends Preference {
  type: InboxItemType;
  kind: string | null;
}

export const DEFAULT: Preference = { from: 'EVERYONE', push: true };

/** The previous release would list what is turned off, and would leave an erased account's settings behind. */
export const settingsGate = defineGate('Changing inbox settings');

const readStored = defineOwnRead<Setting[]>({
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

export async function listSettings({ platform }: Context, userId: bigint): Promise<Setting[]> {
  const stored = (await readStored(platform.db, { userId })) ?? [];
  return ITEM_TYPES.flatMap(({ name }) => {
    const ofType = stored.filter(({ type }) => type === name);
    return name === 'APP' || ofType.length > 0
      ? ofType
      : { type: name as InboxItemType, kind: null, ...DEFAULT };
  });
}

export function checkSetting({ type, kind, from, push }: InboxSettingInput): void {
  if ((type === 'APP') !== (kind != null))
    throw badInput('kind', 'must be given for the type APP, and for no other');
  if (kind != null) checkItemKind('kind', kind);
  if (type === 'MODERATED' && ((from ?? DEFAULT.from) !== DEFAULT.from || push === false))
    throw badInput('type', 'MODERATED cannot be turned off');
}

async function save(
  { prisma: { inboxSetting: table } }: Transaction,
  userId: bigint,
  given: InboxSettingInput[],
): Promise<void> {
  const rows = await table.findMany({ where: { userId } });
  for (const { type, kind, from, push } of given) {
    let row = rows.find((each) => each.type === type && each.kind === (kind ?? ''));
    if (!row)
      rows.push((row = { userId, type, kind: kind ?? '', senders: DEFAULT.from, push: DEFAULT.push }));
    row.senders = from ?? row.senders;
    row.push = push ?? row.push;
  }
  const data = rows.filter(({ senders, push }) => senders !== DEFAULT.from || push !== DEFAULT.push);
  if (data.filter(({ kind }) => kind).length > MOST_KINDS)
    throw new Refusal('LIMIT_EXCEEDED', `An account may have settings for at most ${MOST_KINDS} kinds`);
  await table.deleteMany({ where: { userId } });
  await table.createMany({ data });
}

export async function updateSettings(context: Context, given: InboxSettingInput[]): Promise<Setting[]> {
  const { id } = await requireWriter(context);
  checkCount('settings', given, MOST_KINDS + ITEM_TYPES.length).forEach(checkSetting);
  await settingsGate(context.platform);
  await asOwner(context, async (tx) => {
    await save(tx, id, given);
    await countRouteChange(tx, id);
  });
  return listSettings(context, id);
}

export const eraseSettings = defineErasure('inbox-settings', async ({ prisma }, userId) => {
  await prisma.inboxSetting.deleteMany({ where: { userId } });
});
