import type { Audit, Difference } from '../audit/audit.ts';
import { isPending, write, type Emit } from '../events/outbox.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { matchSql, NONE, ownerOf, type Association, type Link, type Side } from './association.ts';
import { agree, findSuspectLinks } from './index-suspects.ts';
import { applyToIndex } from './inverse-index.ts';
import { keyOfLink, readLinksOf } from './links.ts';

async function mend(
  association: Association,
  tx: Transaction,
  emit: Emit,
  link: Link,
  truth: Link | null,
): Promise<void> {
  const mended = truth ?? { ...link, state: NONE, since: null };
  await applyToIndex(association, tx, emit, [mended], { overwrite: true });
  if (truth) return;
  // With no row in the forward table, the next real change has version 1, and an import expects no row here either.
  const { tables, actor, target } = association;
  await tx.query(
    { text: `DELETE FROM ${tables.index} WHERE ${matchSql([...actor, ...target], 'index')}` },
    ...keyOfLink(link),
  );
}

/** Looks again under the actor's lock. With no event of this link pending, the two tables must then agree. */
function confirm(
  association: Association,
  platform: Platform,
  link: Link,
  repair: boolean,
): Promise<Difference[]> {
  const { name, states, changes, payloads } = association;
  const actorId = ownerOf(link.actor);
  return write(platform, async (tx, emit) => {
    await association.lockActor(tx, actorId);
    if (await isPending(tx, changes, actorId, payloads?.partFor(link) ?? { other: link.target })) return [];
    const read = async (side: Side): Promise<Link | null> =>
      (await tx.query(readLinksOf(association, side), ...keyOfLink(link).map((part) => [part])))[0] ?? null;
    const [truth, copy] = [await read('forward'), await read('index')];
    // A sweep removes both rows without that lock, and may have done so between the two reads.
    if (agree(truth, copy) || (truth && !(await read('forward')))) return [];
    if (repair) await mend(association, tx, emit, link, truth);
    const [real, indexed] = [truth, copy].map((row) => states[row?.state ?? NONE]);
    const fault = real === indexed ? 'with other values' : `as "${indexed}"`;
    const detail = `the row of u${actorId} says "${real}" and is indexed ${fault}`;
    return [{ kind: `${name}-index`, userId: ownerOf(link.target), detail }];
  });
}

/** Compares from both sides, to find missing index rows as well as rows with nothing behind them. */
export const defineIndexAudit =
  (association: Association): Audit =>
  async (platform, userIds, repair) => {
    const differences: Difference[] = [];
    for (const side of ['forward', 'index'] as const)
      for await (const link of findSuspectLinks(association, platform, side, userIds))
        differences.push(...(await confirm(association, platform, link, repair)));
    return differences;
  };
