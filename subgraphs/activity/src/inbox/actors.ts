// Reads an item's actors. A million likes make one grouped item, whose count is the association's count for that day.
import {
  byDay,
  DAY_MS,
  defineActorSource,
  isActorOfDay,
  loadCount,
  MAX_ID,
  oncePer,
} from '@fanline/platform';
import type { ActorPosition, Association, Config, Context } from '@fanline/platform';
import type { Account } from '@fanline/users';
import { findActor } from './rules.ts';
import type { OpenTopic, Topic } from './topic.ts';

/**
 * A read looks at this many of a group's latest actors at most. The limit is the group's own and not the operation's,
 * so that one wave of suspended accounts cannot use up a page's budget, and the list and the count agree.
 */
const MOST_LOOKED_AT = 500;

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

interface Scan {
  shown: { account: Account; since: Date }[];
  /** How many of the day's links the scan has not come to. */
  countRest(): Promise<number>;
}

async function scan(context: Context, topic: OpenTopic, dayLinks: DayLinks, wanted: number): Promise<Scan> {
  const { association, target, day } = dayLinks;
  const source = sourceOf(association)(context, target);
  const shown: Scan['shown'] = [];
  let after: ActorPosition | null = { actor: String(MAX_ID), since: new Date((day + 1) * DAY_MS - 1) };
  let lookedAt = 0;
  while (after && shown.length < wanted && lookedAt < MOST_LOOKED_AT) {
    const limit = Math.min(wanted + 3 * lookedAt, MOST_LOOKED_AT - lookedAt);
    const batch = await source(after, limit);
    const links: ActorPosition[] = batch?.candidates ?? [];
    const accounts = await Promise.all(links.map(({ actor }) => findActor(context, topic, BigInt(actor))));
    shown.push(...links.flatMap(({ since }, at) => (accounts[at] ? { account: accounts[at], since } : [])));
    // The page's own search for further items stops once the groups have spent the budget.
    if (lookedAt > 0) context.budget.spendRows(accounts.filter((account) => !account).length);
    after = batch?.next ?? null;
    lookedAt += limit;
  }
  const countAll = (): Promise<number> => loadCount(byDay(association), context, `${target}:${day}`);
  return { shown, countRest: async () => (after ? Math.max(0, (await countAll()) - lookedAt) : 0) };
}

export interface Actors {
  /** Latest first. */
  accounts: Account[];
  count(): Promise<number>;
}

/** At least `wanted` of the item's actors, if it has that many. Null if all of them are left out, which hides the item. */
export async function readActors(context: Context, topic: OpenTopic, wanted: number): Promise<Actors | null> {
  if (!topic.type.group) {
    const actorId = topic.type.actorOf ? topic.type.actorOf(topic) : topic.accountId;
    if (actorId === null) return { accounts: [], count: () => Promise.resolve(0) };
    const account = await findActor(context, topic, actorId);
    return account && { accounts: [account], count: () => Promise.resolve(1) };
  }
  const scans = await Promise.all(
    dayLinksOf(topic, context.platform.config).map((dayLinks) => scan(context, topic, dayLinks, wanted)),
  );
  const latestFirst = scans
    .flatMap(({ shown }) => shown)
    .toSorted((a, b) => b.since.getTime() - a.since.getTime());
  const accounts = [...new Map(latestFirst.map(({ account }) => [account.id, account])).values()];
  const count = async (): Promise<number> =>
    (await Promise.all(scans.map((each) => each.countRest()))).reduce(
      (sum, rest) => sum + rest,
      accounts.length,
    );
  return accounts.length > 0 ? { accounts, count } : null;
}
