// Reactions are stored as REACTION_KINDS spells their kind. These move the ones that have another spelling of a listed kind.
import { defineSweep, isPending } from '@fanline/platform';
import type { Audit, EventKind, Platform, Statement } from '@fanline/platform';
import { deletedAmong, everyAccount } from '@fanline/users';
import { publicPostId, type PostKey } from '../hydration/key.ts';
import { MARKED, REPOST } from '../marks/association.ts';
import { reactionAdded, reactionRemoved } from '../marks/events.ts';
import { findReactionKind } from '../marks/settings.ts';
import { writeMarks } from '../marks/write.ts';

/** `migrate --finish` emits this for the reactions of an earlier release. It belongs to no account, and so has the id 0. */
export const reactionsInstalled: EventKind = { name: 'reactions.installed', lane: 'sweep' };

const STEP = 5000;
const KEY = 'user_id, author_id, post_id, kind';

type Reaction = PostKey & { userId: bigint; kind: string; state: number };

// It looks at the next marks up to the account $5. It gives those whose kind is not in $6, and the last one of a full step.
const readUnlisted: Statement<Reaction & { isLast: boolean }> = {
  name: 'scan-unlisted-reactions',
  text: `SELECT user_id AS "userId", author_id AS "authorId", post_id AS id, kind, state, "isLast"
    FROM (SELECT *, row_number() OVER (ORDER BY ${KEY}) = ${STEP} AS "isLast" FROM (
      SELECT * FROM marks WHERE (${KEY}) > ($1, $2, $3, $4) AND user_id <= $5 ORDER BY ${KEY} LIMIT ${STEP}) AS step
    ) AS numbered WHERE kind <> ALL($6::text[]) OR "isLast"`,
};

interface Misspelt extends Reaction {
  listedKind: string;
}

async function findMisspelt(platform: Platform, userIds: bigint[]): Promise<Misspelt[]> {
  const kinds = platform.config.REACTION_KINDS;
  const [first, last] = [userIds[0], userIds.at(-1)];
  // Plain words have only one spelling.
  if (first === undefined || kinds.every((kind) => /^\w+$/.test(kind))) return [];
  const found: Misspelt[] = [];
  for (let after: unknown[] | undefined = [first, -1n, -1n, '']; after;) {
    const rows: (Reaction & { isLast: boolean })[] = await platform.db.query(readUnlisted, ...after, last, [
      REPOST,
      ...kinds,
    ]);
    for (const row of rows) {
      const listedKind = findReactionKind(kinds, row.kind) ?? row.kind;
      if (row.state === MARKED && row.kind !== REPOST && row.kind !== listedKind)
        found.push({ ...row, listedKind });
    }
    const end = rows.find(({ isLast }) => isLast);
    after = end && [end.userId, end.authorId, end.id, end.kind];
  }
  const deleted = await deletedAmong(
    platform,
    found.map(({ userId }) => userId),
  );
  return found.filter(({ userId }) => !deleted.has(userId));
}

const respell = (platform: Platform, { userId, kind, listedKind, ...post }: Misspelt): Promise<unknown> =>
  writeMarks(platform, {
    userId,
    post,
    plan(marks) {
      const since = marks.find((mark) => mark.kind === kind)?.since;
      const isListed = marks.some((mark) => mark.kind === listedKind);
      if (!since) return [];
      const removal = { kind, since: null, event: reactionRemoved };
      return isListed ? [removal] : [{ kind: listedKind, since, event: reactionAdded }, removal];
    },
  });

export const respellAll = defineSweep('respell-reactions', reactionsInstalled, [
  everyAccount(async (platform, userIds) => {
    for (const reaction of await findMisspelt(platform, userIds)) await respell(platform, reaction);
  }),
]);

export const auditKinds: Audit = async (platform, userIds, repair) => {
  const found = await findMisspelt(platform, userIds);
  if (found.length === 0 || (await isPending(platform.db, [reactionsInstalled], 0n, {}))) return [];
  if (repair) for (const reaction of found) await respell(platform, reaction);
  return found.map((reaction) => ({
    kind: 'reaction-kind',
    userId: reaction.userId,
    detail: `a reaction to ${publicPostId(reaction)} has another spelling of ${reaction.listedKind}`,
  }));
};
