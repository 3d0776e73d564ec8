import { hash } from 'node:crypto';
import { checkClientId, defineRateLimit, Refusal, write, type Context, type Sql } from '@fanline/platform';
import { requireNotDeleted, requireWriter } from '../accounts/caller.ts';
import { requireAllowedOrigins } from '../accounts/media.ts';
import { columnsFrom, isChecked, runCheck } from '../check/run.ts';
import { lockRelationships } from '../relationships/lock.ts';
import type { Space } from '../visibility/spaces.ts';
import { JOINED, OWNER } from '../visibility/states.ts';
import { checkSpaceFields, contentOfSpace, fieldsOfNewSpace, type SpaceInput } from './fields.ts';
import { findSpaceById } from './find.ts';
import { findMembership } from './membership.ts';
import { saveMembership } from './save-membership.ts';
import { insertSpace, spacesGate } from './save.ts';

const spacesPerDay = defineRateLimit('new spaces in a day', 86_400, (config) => config.SPACES_PER_DAY);

export async function createSpace(
  context: Context,
  args: { input: SpaceInput; clientId?: string | null },
): Promise<Space> {
  const { platform } = context;
  const { id: userId } = await requireWriter(context);
  const fields = fieldsOfNewSpace(checkSpaceFields(args.input));
  const clientId = args.clientId == null ? null : checkClientId(args.clientId);
  const firstDigest = clientId && hash('sha256', JSON.stringify(fields), 'base64url');
  requireAllowedOrigins(context, 'avatarId', [fields.avatarId]);
  await spacesGate(platform);

  /** The space that the first attempt with this clientId made. */
  async function findRepeated({ prisma }: Sql): Promise<bigint | undefined> {
    const earlier =
      clientId === null ? null : await prisma.membership.findFirst({ where: { userId, clientId } });
    if (earlier && earlier.firstDigest !== firstDigest)
      throw new Refusal('CONFLICT', 'This clientId was used for another space', { field: 'clientId' });
    return earlier?.spaceId;
  }

  async function store(): Promise<bigint> {
    await spacesPerDay(context, String(userId));
    const verdict = isChecked(context)
      ? await runCheck(context, { type: 'space', id: null, input: contentOfSpace(fields) })
      : undefined;
    await requireWriter(context);
    const [id, changedBy] = [await platform.ids.next(), { by: String(userId) }];
    // Nobody knows the new id yet, so the space's lock is not needed.
    return write(platform, async (tx, emit) => {
      await lockRelationships(tx, userId);
      await requireNotDeleted(tx, userId);
      const repeated = await findRepeated(tx);
      if (repeated !== undefined) return repeated;
      const space = await insertSpace(
        tx,
        emit,
        { id, key: null, ...fields, ...columnsFrom(verdict) },
        changedBy,
      );
      const none = { ...(await findMembership(tx, userId, id)), clientId, firstDigest };
      await saveMembership({ tx, emit, space, changedBy }, none, {
        state: JOINED,
        role: OWNER,
        inHomeFeed: true,
      });
      return id;
    });
  }

  const space = await findSpaceById(context, (await findRepeated(platform.db)) ?? (await store()));
  if (!space)
    throw new Refusal('CONFLICT', 'This clientId belongs to a space that is deleted or hidden', {
      field: 'clientId',
    });
  return space;
}
