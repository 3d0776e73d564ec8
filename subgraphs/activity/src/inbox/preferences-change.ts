// Lists and changes an account's inbox settings.
import { badInput, checkCount, defineGate, Refusal, type Context, type Transaction } from '@fanline/platform';
import { asOwner, defineErasure } from '@fanline/posts';
import { countRouteChange, requireWriter } from '@fanline/users';
import type { InboxItemType, InboxSettingInput } from '../generated/resolvers.ts';
import { DEFAULT, readStored, type Setting } from './preferences.ts';
import { checkItemKind } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

export const MOST_KINDS = 100;

/** The previous release would list what is turned off, and would leave an erased account's settings behind. */
export const settingsGate = defineGate('Changing inbox settings');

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
