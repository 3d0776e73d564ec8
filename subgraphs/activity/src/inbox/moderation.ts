// The types of item that tell of a decision. They name no moderator and no reporter. An item's `detail` is the first letter
// of its target's id, and then the number of the decision or of the case's round.
import { defineRead, partsOf, type Context, type Event } from '@fanline/platform';
import { decisionMade, loadAccount, OWNER, type DecisionMade } from '@fanline/users';
import type { Decision } from '../generated/resolvers.ts';
import { toDecision } from '../moderation/case.ts';
import { loadDecision } from '../moderation/rows.ts';
import { keyOfAccount, keyOfPost, keyOfSpace, requireTarget, type TargetKey } from '../moderation/targets.ts';
import { readLeaders } from './spaces.ts';
import { on, postOf, type Description, type Portion, type Topic, type UntypedAction } from './topic.ts';

const spaceOf = ({ detail, accountId }: Topic): bigint | undefined =>
  detail?.startsWith('s') ? accountId : undefined;

/** Null for an item of another type. */
export function targetOf(topic: Topic): TargetKey | null {
  if (!(topic.type.name in MODERATION_DESCRIPTIONS)) return null;
  const post = postOf(topic);
  return post ? keyOfPost(post) : (spaceOf(topic) ? keyOfSpace : keyOfAccount)(topic.accountId);
}

export async function decisionOf(context: Context, topic: Topic): Promise<Decision | null> {
  const key = topic.type.name === 'MODERATED' ? targetOf(topic) : null;
  const [row] = key ? await loadDecision(context, key, Number(topic.detail?.slice(1))) : [];
  return row ? toDecision(row, 'the one concerned') : null;
}

function actionsFor(
  ownerIds: bigint[],
  { userId, data, createdAt }: Event<DecisionMade>,
  number: number,
): UntypedAction[] {
  const [postId, detail] = [requireTarget(data.target).post?.id, `${data.target[0]}${number}`];
  return ownerIds.map((ownerId) => ({
    ownerId,
    actorId: null,
    accountId: userId,
    postId,
    detail,
    at: createdAt,
  }));
}

async function toConcerned(event: Event<DecisionMade>, context: Context, limit: number): Promise<Portion> {
  const { userId, data, position } = event;
  if (!data.isTold) return { actions: [], next: null };
  const { ids, next } =
    requireTarget(data.target).sort === 'space'
      ? await readLeaders(context, userId, OWNER, position, limit)
      : { ids: [userId], next: null };
  return { actions: actionsFor(ids, event, data.number), next };
}

const readReporters = defineRead<{ id: bigint; at: Date }>({
  name: 'list-reporters',
  types: {
    ownerId: 'bigint',
    targetId: 'text',
    round: 'int',
    at: 'timestamptz',
    id: 'bigint',
    limit: 'bigint',
  },
  text: `SELECT reporter_id AS id, created_at AS at FROM reports WHERE owner_id = :ownerId AND target_id = :targetId
    AND num_nulls(round) = 0 AND round = :round AND (created_at, reporter_id) > (:at, :id) ORDER BY created_at, reporter_id LIMIT :limit`,
  ofEach: true,
});

async function toReporters(
  event: Event<DecisionMade>,
  { platform }: Context,
  limit: number,
): Promise<Portion> {
  const { target: targetId, closedRound: round } = event.data;
  if (round === undefined) return { actions: [], next: null };
  const [ms, id = ''] = partsOf(event.position ?? '0:0');
  const after = { at: new Date(Number(ms)), id: BigInt(id) };
  const rows = await readReporters(platform.db, { ownerId: event.userId, targetId, round, limit, ...after });
  const last = rows[limit - 1];
  // A database that was restored from an export has no row at all for an erased reporter.
  const accounts = await loadAccount.freshMany(
    platform,
    rows.map((row) => row.id),
  );
  return {
    actions: actionsFor(
      accounts.filter((account) => account !== null).map((account) => account.id),
      event,
      round,
    ),
    next: last ? `${last.at.getTime()}:${last.id}` : null,
  };
}

export const MODERATION_DESCRIPTIONS: Record<string, Description> = {
  MODERATED: {
    from: [on(decisionMade, toConcerned)],
    holds: (_context, topic) => spaceOf(topic) === undefined || topic.access?.role === OWNER,
    actorOf: () => null,
    spaceOf,
    outlivesTarget: true,
  },
  REPORT_DECIDED: {
    from: [on(decisionMade, toReporters)],
    actorOf: () => null,
    spaceOf,
    outlivesTarget: true,
  },
};
