import {
  byPairs,
  definePairLoader,
  write,
  type Audit,
  type Difference,
  type Platform,
  type Statement,
} from '@fanline/platform';
import { edgeChanged } from '../events.ts';
import { NONE, readEdge, type Edge } from '../graph/edge.ts';
import { applyToIndex } from '../graph/follower-index.ts';
import { changeOf, findEdge, lockEdges, saveEdge } from '../graph/transition.ts';

const STEP = 1000;
const STATE_NAMES = ['none', 'requested', 'following'];

/** A row of either table: `a` owns it. */
type Row = Pick<Edge, 'state' | 'since' | 'version'> & { a: bigint; b: bigint };
type Copy = Pick<Edge, 'state' | 'since' | 'version'> | null;

const scan = (table: string, other: string): Statement<Row> => ({
  name: `scan-${table}`,
  text: `SELECT user_id AS a, ${other} AS b, state, since, version FROM ${table}
    WHERE (user_id, ${other}) > ($1, $2) AND user_id <= $3 ORDER BY user_id, ${other} LIMIT ${STEP}`,
});
const scanEdges = scan('relationships', 'other_id');
const scanIndex = scan('followers', 'follower_id');

const loadCopy = definePairLoader(
  byPairs<Row>('read-index-rows', 'user_id AS a, follower_id AS b, state, since, version', 'followers', [
    'user_id',
    'follower_id',
  ]),
  (row) => [row.a, row.b],
);

// The index's version may be lower, since a mute raises the edge's version and emits nothing.
const agree = (edge: NonNullable<Copy>, copy: Copy): boolean =>
  edge.state === (copy?.state ?? NONE) &&
  edge.since?.getTime() === copy?.since?.getTime() &&
  edge.version >= (copy?.version ?? 0);

/** Looks again with the follower's edges locked and no event of theirs pending, when the two tables must agree. */
async function confirm(
  platform: Platform,
  followerId: bigint,
  userId: bigint,
  repair: boolean,
): Promise<Difference[]> {
  const found = await write(platform, async (tx, emit) => {
    await lockEdges(tx, followerId);
    const pending = {
      userId: followerId,
      kind: edgeChanged.name,
      payload: { path: ['other'], equals: String(userId) },
    };
    if ((await tx.outbox.count({ where: pending })) > 0) return null;
    const edge = await findEdge(tx, followerId, userId);
    const copy = await tx.follower.findUnique({ where: { userId_followerId: { userId, followerId } } });
    if (agree(edge, copy)) return null;
    const newer = { ...edge, version: Math.max(edge.version, copy?.version ?? 0) + 1 };
    if (repair) {
      await saveEdge(tx, newer);
      emit(edgeChanged, followerId, changeOf(newer));
    }
    return { edge: newer, copy };
  });
  if (!found) return [];
  // The event alone would mend it, but perhaps no worker is running.
  if (repair) await applyToIndex(platform, [{ userId: followerId, data: changeOf(found.edge) }]);
  const [truth, indexed] = [found.edge.state, found.copy?.state ?? NONE].map((state) => STATE_NAMES[state]);
  const fault = truth === indexed ? 'with another time or version' : `as "${indexed}"`;
  return [
    {
      kind: 'follower-index',
      userId,
      detail: `the edge from u${followerId} is "${truth}" and indexed ${fault}`,
    },
  ];
}

async function* rowsOf(
  platform: Platform,
  statement: Statement<Row>,
  userIds: bigint[],
): AsyncGenerator<Row[]> {
  let after: { a?: bigint; b: bigint } | undefined = { a: userIds[0], b: -1n };
  while (after) {
    const rows: Row[] = await platform.db.query(statement, after.a, after.b, userIds.at(-1));
    yield rows;
    after = rows[STEP - 1];
  }
}

/** From both sides, to find missing rows as well as rows with no edge behind them. */
export const auditFollowerIndex: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for await (const edges of rowsOf(platform, scanEdges, userIds)) {
    const copies = await Promise.all(edges.map(({ a, b }) => loadCopy.fresh(platform, [b, a])));
    for (const { a, b } of edges.filter((edge, index) => !agree(edge, copies[index] ?? null))) {
      differences.push(...(await confirm(platform, a, b, repair)));
    }
  }
  for await (const copies of rowsOf(platform, scanIndex, userIds)) {
    const edges = await Promise.all(copies.map(({ a, b }) => readEdge(platform, b, a)));
    for (const { a, b } of copies.filter((_copy, index) => edges[index]?.version === 0)) {
      differences.push(...(await confirm(platform, b, a, repair)));
    }
  }
  return differences;
};
