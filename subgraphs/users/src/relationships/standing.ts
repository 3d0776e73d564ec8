// Reads how accounts stand to one another. A viewer's own rows come from Postgres in every request. Whether a block stands
// between two others is a shared row.
import {
  byKeys,
  columnOf,
  columnsOf,
  defineOwnRead,
  defineRead,
  defineRowLoader,
  defineTextKeyLoader,
  keptInMemory,
  loadLacking,
  perRequestByKey,
  Prisma,
} from '@fanline/platform';
import type { Context, RowName } from '@fanline/platform';
import type { Standing } from '../visibility/rules.ts';
import { FOLLOWING } from '../visibility/states.ts';
import { KEY, noRelationship } from './relationship.ts';

const {
  otherId: _otherId,
  since: _since,
  version: _version,
  askedAtOpening: _asked,
  wasCloseFriend: _was,
  ...FIELDS
} = Prisma.RelationshipScalarFieldEnum;
const COLUMNS = columnsOf(FIELDS, 'relationships');

const loadRow = defineRowLoader(
  byKeys<Standing & { otherId: bigint }>(
    'read-standing',
    `${COLUMNS}, other_id AS "otherId"`,
    'relationships',
    KEY,
  ),
  ({ userId, otherId }): [bigint, bigint] => [userId, otherId],
);

const followOf = (userId: bigint): Standing =>
  Object.assign(noRelationship(userId, 0n), { state: FOLLOWING });

const { userId: _userId, ...OWN_FIELDS } = FIELDS;
const IS_PLAIN_FOLLOW = Object.entries(followOf(0n))
  .filter(([field]) => field in OWN_FIELDS)
  .map(([field, value]) => `${columnOf(field)} ${value === null ? 'IS NULL' : `= ${String(value)}`}`)
  .join(' AND ');
const AS_JSON = `json_build_object(${Object.keys(OWN_FIELDS)
  .map((field) => `'${field}', ${columnOf(field)}`)
  .join()})`;

// Nearly all the rows of a page are follows and nothing else, so those come as bare ids. Any other has a space and its JSON.
const readAmong = defineOwnRead<string>({
  name: 'read-standings',
  types: { userId: 'bigint', otherIds: 'bigint[]' },
  text: `SELECT string_agg(CASE WHEN ${IS_PLAIN_FOLLOW} THEN other_id::text ELSE other_id || ' ' || ${AS_JSON} END, ';')
    FROM relationships WHERE user_id = :userId AND other_id = ANY(:otherIds)`,
});

const withDates = (_field: string, value: unknown): unknown =>
  typeof value === 'string' ? new Date(value) : value;

/** One account's rows that the request has read, by the other account. */
type Known = Map<bigint, Standing>;

const knownOnce = perRequestByKey<bigint, Known>();

const knownOf = (context: Context, userId: bigint): Known =>
  knownOnce(context, userId, () => new Map([[userId, noRelationship(userId, userId)]]));

/** Those of the account's rows that the request has read so far, by the other account. */
export const knownStandings: (context: Context, userId: bigint) => ReadonlyMap<bigint, Standing> = knownOf;

/** One account's rows about a page's accounts. Nobody has one about themselves, and a null has none. */
export async function loadStandings(
  context: Context,
  userId: bigint | null,
  otherIds: bigint[],
): Promise<Standing[]> {
  if (userId === null) return Array<Standing>(otherIds.length).fill(noRelationship(0n, 0n));
  const known = knownOf(context, userId);
  return loadLacking(
    otherIds,
    (id) => known.get(id),
    async (lacking) => {
      const rows = await readAmong(context.platform.db, { userId, otherIds: lacking });
      const [none, follow] = [known.get(userId) as Standing, followOf(userId)];
      for (const row of rows?.split(';') ?? []) {
        const end = row.indexOf(' ');
        if (end < 0) known.set(BigInt(row), follow);
        else
          known.set(BigInt(row.slice(0, end)), {
            ...none,
            ...(JSON.parse(row.slice(end), withDates) as object),
          });
      }
      return lacking.map((id) => known.get(id) ?? (known.set(id, none), none));
    },
  );
}

const readAlikeTowards = defineRead<Omit<Standing, 'userId'> & { userIds: string }>({
  name: 'read-standings-towards',
  types: { userIds: 'bigint[]', otherId: 'bigint' },
  text: `SELECT ${columnsOf(OWN_FIELDS, 'relationships')}, string_agg(user_id::text, ',') AS "userIds" FROM relationships
    WHERE user_id = ANY(:userIds) AND other_id = :otherId GROUP BY ${Object.keys(OWN_FIELDS).map(columnOf).join()}`,
  ofEach: true,
  mostCalls: 100,
  isShort: true,
});

/** Many accounts' rows about one account, as they are now. */
export async function loadStandingsTowards(
  context: Context,
  userIds: bigint[],
  otherId: bigint,
): Promise<Standing[]> {
  const known = new Map<bigint, Standing>();
  for (const group of await readAlikeTowards(context.platform.db, { userIds, otherId }))
    for (const userId of group.userIds.split(',').map(BigInt)) known.set(userId, { userId, ...group });
  return userIds.map((id) => known.get(id) ?? noRelationship(id, otherId));
}

/** `loadStandings` for one pair. The pairs of one turn are read together, whoever's rows they are. */
export async function loadRelationship(
  context: Context,
  userId: bigint | null,
  otherId: bigint,
): Promise<Standing> {
  if (userId === null || knownOf(context, userId).has(otherId))
    return (await loadStandings(context, userId, [otherId]))[0] as Standing;
  return (await loadRow(context, [userId, otherId])) ?? noRelationship(userId, otherId);
}

const loadBlock = keptInMemory(
  'block',
  defineTextKeyLoader(
    byKeys<{ pair: string }>(
      'read-blocks',
      `user_id::text || ':' || other_id::text AS pair`,
      'relationships',
      KEY,
      'AND (blocked_at IS NOT NULL OR blocked_by) IS TRUE OFFSET 0',
    ),
    ({ pair }) => pair,
  ),
);

export type Pair = `${bigint}:${bigint}`;

export const nameOfBlock = (userId: bigint, otherId: bigint): RowName =>
  loadBlock.nameOf(`${userId}:${otherId}`);

/** For each pair of accounts, whether either blocks the other. */
export const loadBlocks = async (context: Context, pairs: Pair[]): Promise<boolean[]> =>
  (await loadBlock.many(context, pairs)).map((block) => block !== null);
