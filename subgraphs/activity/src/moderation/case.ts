// What a case shows. Staff see all of it but who has reported them. A space's moderators see no reporter, and nothing that
// staff have removed or were asked.
import { parsedOrNull, type Context, type DecisionRow } from '@fanline/platform';
import { AUDIENCES, isWithheld, statusOfPost, wasInReach } from '@fanline/posts';
import { findAccount, publicUserId, type Account } from '@fanline/users';
import type { Decision, ModerationAction } from '../generated/resolvers.ts';
import type { ShownCase } from './queue.ts';
import { loadHistory, loadStanding, loadLastRemoval, loadReports, loadStaffRow } from './rows.ts';

type Reader = 'staff' | 'moderator' | 'the one concerned';

const readerOf = ({ caller }: Context): Reader => (caller.isStaff ? 'staff' : 'moderator');

export function toDecision(row: DecisionRow, reader: Reader): Decision {
  const { staff, moderatorId } = row;
  const by =
    moderatorId === null ? staff && (reader === 'staff' ? staff : 'staff') : publicUserId(moderatorId);
  return {
    ...row,
    action: row.action as ModerationAction,
    by: reader === 'the one concerned' ? null : by,
    appeal: reader === 'moderator' && moderatorId === null ? null : row.appeal,
  };
}

export const decisionsOf = async (context: Context, shown: ShownCase): Promise<Decision[]> =>
  (await loadHistory(context, shown)).map((row) => toDecision(row, readerOf(context)));

export async function appealOf(context: Context, shown: ShownCase): Promise<string | null> {
  if (!shown.isOpen) return null;
  const [[ofStaff], history, standing] = await Promise.all([
    loadStaffRow(context, shown),
    loadHistory(context, shown),
    loadStanding(context, shown),
  ]);
  const appealed = [...history, ...standing].find(({ appealRound }) => appealRound === ofStaff?.round);
  return (appealed && toDecision(appealed, readerOf(context)).appeal) ?? null;
}

/** Whether a moderator is kept from the content, because someone other than a moderator has taken the post away. */
async function isKeptFromModerator(context: Context, shown: ShownCase): Promise<boolean> {
  const { post } = shown.found;
  if (context.caller.isStaff || !post) return false;
  if (!isWithheld(post) && post.deletedAt === null) return false;
  const removal = (await loadLastRemoval(context, shown)).find(({ action }) => action === 'REMOVE');
  // An import leaves no decision.
  return removal?.moderatorId === null || (statusOfPost(post)?.state === 'REMOVED' && !removal?.inForce);
}

export async function contentOf(context: Context, shown: ShownCase): Promise<unknown> {
  const { post } = shown.found;
  // What its author has taken out of the space is shown only as far as it was reported.
  const isWithdrawn = !context.caller.isStaff && post && !statusOfPost(post);
  return isWithdrawn || (await isKeptFromModerator(context, shown)) ? null : shown.found.content();
}

export interface ShownReport {
  reason: string;
  text: string | null;
  createdAt: Date;
  reporter: Account | null;
  content: unknown;
}

export async function reportsOf(context: Context, shown: ShownCase): Promise<ShownReport[]> {
  const [{ isStaff }, { post, isOwn }] = [context.caller, shown.found];
  const [rows, isKept] = await Promise.all([
    loadReports(context, shown),
    isKeptFromModerator(context, shown),
  ]);
  return Promise.all(
    rows.map(async ({ reason, text, createdAt, reporterId, content: json }) => {
      const reporter = isStaff && !isOwn ? await findAccount(context, reporterId) : null;
      const content = parsedOrNull(json) as { audience?: string } | null;
      const reach = AUDIENCES.findIndex((name) => name === content?.audience);
      const isShown = isStaff || (!isKept && post && reach >= 0 && wasInReach(post, reach));
      return { reason, createdAt, reporter, text: reporter && text, content: isShown ? content : null };
    }),
  );
}
