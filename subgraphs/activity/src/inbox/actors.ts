// Reads an item's actors. A million likes make one grouped item, whose count is the association's count for that day.
import {
  byDay,
  DAY_MS,
  defineActorSource,
  isActorOfDay,
  loadCount,
  MAX_ID,
  oncePer,
  perRequestByKey,
} from '@fanline/platform';
import type { ActorPosition, Association, Config, Context } from '@fanline/platform';
import { followedIds, type Account } from '@fanline/users';
import { loadSettings, preferenceFor } from './preferences.ts';
import { findActors } from './rules.ts';
import type { Topic } from './topic.ts';

/**
 * A read looks at this many of a group's latest actors at most. The limit is the group's own and not the operation's,
 * so that one wave of suspended accounts cannot use up a page's budget, and the list and the count agree.
 */
export const MOST_LOOKED_AT = 500;
/** A search for followed accounts passes over most links, so its first batch is this large. */
const FIRST_FOR_FOLLOWED = 50;
/** Looking up this many followed accounts, or passing over as many strangers, costs one row of the budget. */
const PROBES_IN_A_ROW = 20;
const LAST_ACTOR = String(MAX_ID);

/** The links to one target that began on one day. */
export interface DayLinks {
  association: Association;
  target: string;
  day: number;
}

/** None unless the item is grouped. */
export function dayLinksOf(topic: Topic, config: Config): DayLinks[] {
  const { type, day = 0 } = topic;
  if (!type.group) return [];
  const { association } = type.group;
  return type.group.targets(topic, config).map((target) => ({ association, target, day }));
}

export async function isInGroup(context: Context, topic: Topic, actorId: bigint): Promise<boolean> {
  const checks = dayLinksOf(topic, context.platform.config).map(({ association, target, day }) =>
    isActorOfDay(association, context, { actor: String(actorId), target }, day),
  );
  return (await Promise.all(checks)).includes(true);
}

const sourceOf = oncePer((association: Association) =>
  defineActorSource(association, association.counted, { endsWithDay: true }),
);

/** A search of one target's links for actors whom the inbox shows. */
interface Scan extends DayLinks {
  topic: Topic;
  isOfFollowed: boolean;
  /** Shown or not. */
  met: string[];
  shown: { account: Account; since: Date }[];
  /** Null at the end of the day's links. */
  after: ActorPosition | null;
  lookedAt: number;
  /** It may read no more. */
  isSpent?: boolean;
  hidden: number;
}

function scansOf(topic: Topic, config: Config, isOfFollowed: boolean): Scan[] {
  return dayLinksOf(topic, config).map((dayLinks) => {
    const after = { actor: LAST_ACTOR, since: new Date((dayLinks.day + 1) * DAY_MS - 1) };
    return { topic, isOfFollowed, met: [], shown: [], after, lookedAt: 0, hidden: 0, ...dayLinks };
  });
}

const followedOnce = perRequestByKey<bigint, Promise<bigint[]>>();

/** Takes each scan one batch further. All of them share each round trip. */
async function advance(context: Context, ownerId: bigint, scans: Scan[], wanted: number): Promise<void> {
  const followed = scans.some(({ isOfFollowed, lookedAt }) => isOfFollowed && lookedAt > 0)
    ? await followedOnce(context, ownerId, () => followedIds(context.platform, ownerId))
    : null;
  // A friend may be under any number of strangers. Once a scan has cost as much as looking up each followed account, it does that.
  const amongOf = ({ isOfFollowed, lookedAt }: Scan): bigint[] | undefined =>
    isOfFollowed && followed && lookedAt >= Math.min(followed.length, MOST_LOOKED_AT) ? followed : undefined;
  const limitOf = (scan: Scan): number =>
    amongOf(scan)
      ? MOST_LOOKED_AT
      : Math.min(
          (scan.isOfFollowed ? FIRST_FOR_FOLLOWED : wanted) + 3 * scan.lookedAt,
          MOST_LOOKED_AT - scan.lookedAt,
        );
  const batches = await Promise.all(
    scans.map((scan) =>
      sourceOf(scan.association)(context, scan.target, null, amongOf(scan))(
        scan.after as ActorPosition,
        limitOf(scan),
      ),
    ),
  );
  const ids: bigint[] = [];
  for (const batch of batches) for (const { actor } of batch?.candidates ?? []) ids.push(BigInt(actor));
  const topics = scans.flatMap(({ topic }, at) => batches[at]?.candidates.map(() => topic) ?? []);
  const accounts = (await findActors(context, ownerId, ids, topics)).values();
  for (const [at, scan] of scans.entries()) {
    for (const { actor, since } of batches[at]?.candidates ?? []) {
      scan.met.push(actor);
      const account = accounts.next().value;
      if (account) scan.shown.push({ account, since });
      else scan.hidden++;
      // The page's own search for further items stops once the groups have spent the budget.
      if (!account && scan.lookedAt > 0 && !scan.isOfFollowed) context.budget.spendRows(1);
    }
    const [among, limit] = [amongOf(scan), limitOf(scan)];
    if (scan.isOfFollowed) context.budget.spendRows(Math.floor((among?.length ?? limit) / PROBES_IN_A_ROW));
    scan.after = batches[at]?.next ?? null;
    scan.isSpent = scan.isOfFollowed ? among !== undefined : scan.lookedAt + limit >= MOST_LOOKED_AT;
    scan.lookedAt += limit;
  }
}

export interface Actors {
  /** Latest first. */
  accounts: Account[];
  /** The scans that have stopped before the end of their links. */
  unfinished: Scan[];
  /** The others. */
  finished?: Scan[];
  /** Of an APP item: how many further actors its read has not come to. */
  unseen?: number;
}

function actorsIn(scans: Scan[]): Actors {
  const shown: Scan['shown'] = [];
  for (const scan of scans) shown.push(...scan.shown);
  const accounts = new Map<bigint, Account>();
  for (const { account } of shown.toSorted((a, b) => b.since.getTime() - a.since.getTime()))
    accounts.set(account.id, account);
  return {
    accounts: [...accounts.values()],
    unfinished: scans.filter(({ after }) => after),
    finished: scans.filter(({ after }) => !after),
  };
}

/** For each grouped item, at least `wanted` of its actors if it has that many. A null has none. */
export async function readGroups(
  context: Context,
  ownerId: bigint,
  topics: (Topic | null)[],
  wanted: number,
): Promise<{ actors: Actors[]; hidden: number }> {
  const settings = await loadSettings(context, ownerId);
  const ofEach = topics.map((topic) =>
    topic ? scansOf(topic, context.platform.config, preferenceFor(settings, topic).from === 'FOLLOWED') : [],
  );
  const all = ([] as Scan[]).concat(...ofEach);
  for (let scans = all; scans.length > 0;) {
    await advance(context, ownerId, scans, wanted);
    // No count tells how many followed actors a group has, so a page reads them all.
    scans = scans.filter(
      ({ after, isSpent, shown, isOfFollowed }) =>
        after && !isSpent && (shown.length < wanted || (isOfFollowed && wanted > 1)),
    );
  }
  // A scan that stopped among hidden actors would reach a new actor if one of those left. So the count is loaded, for the watch to hold it.
  const cutShort = context.watch ? all.filter(({ after, shown }) => after && shown.length === 0) : [];
  await Promise.all(cutShort.map(({ association, target }) => loadCount(association, context, target)));
  return { actors: ofEach.map(actorsIn), hidden: all.reduce((sum, { hidden }) => sum + hidden, 0) };
}

/** The links that the scans have not come to count too, but for those whose actor has another. */
export function countActors(
  context: Context,
  { accounts, unfinished, finished = [], unseen = 0 }: Actors,
): number | Promise<number> {
  const topic = unfinished[0]?.topic;
  if (!topic || unfinished[0]?.isOfFollowed) return accounts.length + unseen;
  const met = [...unfinished, ...finished].flatMap((scan) => scan.met);
  const repeatsMet = met.length - new Set(met).size;
  const countRest = async ({ association, target, day, lookedAt }: Scan): Promise<number> =>
    Math.max(0, (await loadCount(byDay(association), context, `${target}:${day}`)) - lookedAt);
  return Promise.all([
    topic.type.group?.countRepeats?.(context, topic) ?? 0,
    ...unfinished.map(countRest),
  ]).then(
    ([repeats, ...rests]) =>
      accounts.length +
      Math.max(0, rests.reduce((sum, rest) => sum + rest) - Math.max(0, repeats - repeatsMet)),
  );
}
