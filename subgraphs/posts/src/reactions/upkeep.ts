// Reactions are stored as REACTION_KINDS spells their kind. These move the ones that have another spelling of a listed kind.
import { defineSweep, isPending, NONE } from '@fanline/platform';
import type { Audit, EventKind, Platform, Statement } from '@fanline/platform';
import { deletedAmong, everyAccount } from '@fanline/users';
import { publicPostId } from '../hydration/key.ts';
import { MARKED, REPOST } from '../marks/association.ts';
import { findReactionKind } from '../marks/settings.ts';
import type { Mark } from '../marks/write.ts';
import { saveReaction } from './react.ts';

/** `migrate --finish` emits this for the reactions of an earlier release. It belongs to no account, and so has the id 0. */
export const reactionsInstalled: EventKind = { name: 'reactions.installed', lane: 'sweep' };

const STEP = 5000;
const KEY = 'user_id, author_id, post_id, kind';

type Reaction = Mark & { since: Date | null };

// It looks at the next marks up to the account $5. It gives those whose kind is not in $6, and the last one of a full step.
const readUnlisted: Statement<Reaction & { isLast: boolean }> = {
  name: 'scan-unlisted-reactions',
  text: `SELECT user_id AS "userId", author_id AS "authorId", post_id AS id, kind, state, since, version,
      entry_id AS "entryId", "isLast"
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

/** It adds before it removes, so a crash loses nothing. If another write gets in between, the next audit tries again. */
async function respell(platform: Platform, reaction: Misspelt): Promise<void> {
  const { userId, authorId, id: postId, listedKind: kind, since } = reaction;
  const stored = await platform.db.prisma.mark.findFirst({ where: { userId, authorId, postId, kind } });
  const { state, version } = stored ?? { state: NONE, version: 0 };
  if (state === MARKED || (await saveReaction(platform, { ...reaction, kind, state, version }, since)))
    await saveReaction(platform, reaction, null);
}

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
