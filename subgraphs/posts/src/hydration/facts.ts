// A feature declares each thing that it needs to know of a post as a fact. Facts are loaded for a whole page at once, and
// only if a rule or a selected field needs them. Rules and resolvers then read them synchronously, so none can hide a query.
import type { Context } from '@fanline/platform';
import type { Account, Standing } from '@fanline/users';
import { textsOf, type Post, type ShownRow } from './post.ts';

/** The repost through which a post has come into a list. */
export interface Repost {
  /** Its row among the reposter's posts. */
  row: ShownRow;
  by: Account;
  /** The viewer's own row about the reposter. */
  relationship: Standing;
  /** Whether a block stands between the reposter and the post's author. */
  isBlocked: boolean;
}

/** One request's copy of a post, with what has been loaded about it for one viewer. */
export interface HydratedPost extends Post {
  /** What it was copied from, which other requests may share. */
  row: ShownRow;
  viewerId: bigint | null;
  now: number;
  /** The viewer's own row about the author. */
  relationship: Standing;
  repost: Repost | null;
  /** Each fact has a place here, which is undefined until it is loaded. */
  facts: unknown[];
}

/** Loads facts about posts that all have the same viewer. It gives no promise if there is nothing to load. */
export interface Need {
  (context: Context, posts: HydratedPost[]): Promise<unknown> | undefined;
  /** Starts its read of the viewer's own rows for posts with about these ids, so that the read shares an earlier round. */
  readAhead?: (context: Context, viewerId: bigint, ids: IdRange) => Promise<unknown>;
}

/** The lowest and the highest id of some posts, and how many they are. */
export interface IdRange {
  lowId: bigint;
  highId: bigint;
  count: number;
}

export interface Fact<Value> extends Need {
  of(post: HydratedPost): Value | null;
}

type Load<Key, Value> = (context: Context, keys: Key[], viewerId: bigint | null) => Promise<(Value | null)[]>;

let places = 0;

export const noFacts = (): unknown[] => Array<unknown>(places);

/** As `defineFact` in two steps, for a fact that each list loads in a way of its own. */
export function defineFactOfLists<Key>(
  keyOf: (post: HydratedPost) => Key | null,
): <Value>(load: Load<Key, Value>, readAhead?: Need['readAhead']) => Fact<Value> {
  const place = places++;
  // If another load has stored the fact meanwhile, its value stays: that may be a linked post which is being hydrated.
  function store(posts: HydratedPost[], values: unknown[]): void {
    let at = 0;
    for (const { facts } of posts) {
      if (facts[place] === undefined) facts[place] = values[at];
      at++;
    }
  }
  function of<Value>(post: HydratedPost): Value | null {
    const value = post.facts[place] as Value | null | undefined;
    if (value === undefined && keyOf(post) !== null)
      throw new Error('A fact was read, but is not among the needs');
    if (value instanceof Error) throw value;
    return value ?? null;
  }
  return <Value>(load: Load<Key, Value>, readAhead?: Need['readAhead']) => {
    const need = ((context, posts) => {
      const lacking: HydratedPost[] = [];
      const keys: Key[] = [];
      for (const post of posts) {
        const key = post.facts[place] === undefined ? keyOf(post) : null;
        if (key === null) continue;
        lacking.push(post);
        keys.push(key);
      }
      if (!lacking[0]) return undefined;
      // A failure is thrown when the fact is read, so it costs only the fields that need it.
      return load(context, keys, lacking[0].viewerId).then(
        (values) => store(lacking, values),
        (error: unknown) => store(lacking, Array<unknown>(lacking.length).fill(error)),
      );
    }) as Fact<Value>;
    need.of = of;
    need.readAhead = readAhead;
    return need;
  };
}

/** `keyOf` names what to load for a post. Where it gives null, the fact is null and costs nothing. Call it once, as a module loads. */
export const defineFact = <Key, Value>(
  keyOf: (post: HydratedPost) => Key | null,
  load: Load<Key, Value>,
  readAhead?: Need['readAhead'],
): Fact<Value> => defineFactOfLists(keyOf)(load, readAhead);

/** The key of shared rows about a post. */
export const ofPost = ({ row }: HydratedPost): string => textsOf(row).key;

/** A fact that is worked out from the post alone, at a cost that its author can make high. */
export const defineComputedFact = <Value>(compute: (post: HydratedPost) => Value): Fact<Value> =>
  defineFact(
    (post) => post,
    ({ budget }, posts) => budget.meter.map(posts, compute),
  );

/** Loads it for only those posts that meet the condition. */
export const needOnlyIf = (condition: (post: HydratedPost) => boolean, need: Need): Need =>
  Object.assign<Need, object>((context, posts) => need(context, posts.filter(condition)), {
    readAhead: need.readAhead,
  });

/** Loads `first` for all the posts, and then `next` for only those that meet the condition. */
export function needWhen(first: Need, condition: (post: HydratedPost) => boolean, next: Need): Need {
  const nextIfMet = needOnlyIf(condition, next);
  const need: Need = (context, posts) => {
    const loadNext = (): ReturnType<Need> => nextIfMet(context, posts);
    return first(context, posts)?.then(loadNext) ?? loadNext();
  };
  need.readAhead = first.readAhead;
  return need;
}

/** All the loads start in one turn of the event loop, so they share a round trip. */
export function hydrate(context: Context, posts: HydratedPost[], needs: Need[]): Promise<unknown> {
  const loads: Promise<unknown>[] = [];
  for (const [at, need] of needs.entries()) {
    const load = posts.length > 0 && needs.indexOf(need) === at && need(context, posts);
    if (load) loads.push(load);
  }
  return Promise.all(loads);
}
