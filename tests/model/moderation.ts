// Who may report, decide and appeal, and what the check does. A function changes the model, or returns the error code that
// the API must give.
import { blocked, isIn, seesProfile } from './accounts.ts';
import { docketOf } from './docket.ts';
import { hasLeft, isWithheld, reachOf, sees } from './seeing.ts';
import { STAFF } from './space.ts';

const REACHES = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME', 'SPACE'];

/** What the tests' check answers about a text, a handle or a name. Only a post can be held. */
export function verdictOn(said, { isPost = false } = {}) {
  const isHeld = said.includes('HOLD');
  const isRefused = said.includes('REFUSE') || (isHeld && !isPost);
  return {
    refusal: isRefused ? 'FORBIDDEN' : undefined,
    isHeld,
    labels: said.includes('LABEL') ? ['checked'] : [],
  };
}

/** Makes a change of an account or a space, unless the verdict refuses it. With no verdict, the check was not asked. */
export function changeIfAllowed(target, changes, verdict) {
  if (verdict?.refusal) return verdict.refusal;
  Object.assign(target, changes);
  if (verdict) docketOf(target).takeVerdict(verdict);
}

export function isShownTo(me, target) {
  if (me === STAFF) return !target.deleted;
  if (target.ties) return target.isSeenBy(me);
  return target.author ? sees(me, target) : seesProfile(me, target);
}

/** `words` is the text, the handle or the name. */
export function contentOf(target) {
  const { text, handle, name, isPrivate, reading, posting, joining, isListed } = target;
  if (!target.author) return { words: handle ?? name, isPrivate, reading, posting, joining, isListed };
  const { root = target, threadAudience = 'PUBLIC', replyPolicy, isQuotable, label, attachments } = target;
  const reach = REACHES.findLast((it) => it === reachOf(root) || it === threadAudience);
  return { words: text, reach, replyPolicy, isQuotable, label, attachments };
}

/** The spaces whose moderators get its case. */
const queuesOf = ({ space, spaces = [] }) => (space ? [space] : spaces).filter(({ deleted }) => !deleted);

/** Whether `me` would see the post if it had been neither deleted nor removed and had not expired, whatever the author of a space's thread has done. */
export function moderatorSeesCase(me, post) {
  const { author, space, root } = post;
  if (author === me || author.deleted || post.state === 'HELD') return false;
  if (!space) return sees(me, { ...post, deleted: false, state: 'CLEAR', isExpired: false });
  return (
    !author.suspended && !space.deleted && !hasLeft(me, post) && !['HELD', 'REMOVED'].includes(root?.state)
  );
}

function isReportablePastBlock(me, post) {
  const both = [post, post.root ?? post];
  function wasIn({ place }, author, audience) {
    if (!blocked(me, author)) return isIn(me, author, audience);
    const before = me.beforeBlock.get(author);
    return (before && place.ms <= before.ms ? before.audiences : ['PUBLIC']).includes(audience);
  }
  const wasInAudience = (it) =>
    it.root
      ? wasIn(it, it.root.author, it.threadAudience) &&
        (!it.author.isPrivate || wasIn(it, it.author, 'FOLLOWERS') || it.parent.author === me)
      : wasIn(it, it.author, reachOf(it));
  const stands = (it) =>
    !it.deleted &&
    !isWithheld(it) &&
    (!it.isExpired || it.author === me) &&
    seesProfile(me, it.author) &&
    (it.author === me || (it.space && !it.space.deleted) || wasInAudience(it));
  return both.some(({ author }) => blocked(me, author)) && both.every(stands) && !hasLeft(me, post);
}

export function report(me, target, reason, text) {
  if (me.suspended) return 'FORBIDDEN';
  const docket = docketOf(target);
  if (!isShownTo(me, target) && !(target.author && isReportablePastBlock(me, target)))
    return docket.reports.has(me) ? undefined : 'NOT_FOUND';
  if (docket.isOwnOf(me)) return 'FORBIDDEN';
  docket.report(me, { reason, text, content: contentOf(target) }, queuesOf(target));
}

export function appeal(me, target, text) {
  const docket = docketOf(target);
  if (!isShownTo(me, target)) return 'NOT_FOUND';
  if (!docket.isOwnOf(me) || !docket.canAppeal()) return 'FORBIDDEN';
  docket.appeal(me, text);
}

function refusalOfModerator(me, target) {
  if (me.suspended || !target.author) return 'FORBIDDEN';
  if (!queuesOf(target).some((it) => it.isModeratedBy(me)) || !moderatorSeesCase(me, target))
    return sees(me, target) ? 'FORBIDDEN' : 'NOT_FOUND';
  const { space, author } = target;
  if (!space || space.rankOf(author) >= space.rankOf(me)) return 'FORBIDDEN';
}

/** For one who may decide about the target. */
export function rule(by, target, ruling) {
  const decision = { ...ruling, by, space: by === STAFF ? undefined : target.space };
  if (decision.space && docketOf(target).isLeftAside(decision)) return;
  if (decision.space && docketOf(target).overrules(decision)) return 'FORBIDDEN';
  docketOf(target).decide(decision);
}

export function decide(me, target, ruling) {
  const refusal = me === STAFF ? undefined : refusalOfModerator(me, target);
  if (refusal) return refusal;
  const docket = docketOf(target);
  if (docket.isGone() && (docket.queues.size === 0 || !['DISMISS', 'REMOVE'].includes(ruling.action)))
    return 'NOT_FOUND';
  return rule(me, target, ruling);
}

export function setSuspended(account, suspended) {
  if (account.suspended === suspended) return;
  const lifts = docketOf(account).standing.at(-1);
  rule(STAFF, account, suspended ? { action: 'SUSPEND' } : { action: 'RESTORE', lifts });
}

export function suspendAgain(account, former) {
  docketOf(account).decide({ action: 'SUSPEND', until: docketOf(former).standing.at(-1)?.until });
}

export function deleteAsStaff(post) {
  if (post.deleted) return;
  Object.assign(post, { deleted: true, isAsFirstHeld: false });
  rule(STAFF, post, { action: 'REMOVE' });
}

export function reachEnd(target, decision) {
  docketOf(target).decide({ action: 'RESTORE', lifts: decision, isAtItsEnd: true });
}

export function setServerData(target, serverData) {
  if (docketOf(target).isGone()) return 'NOT_FOUND';
  target.serverData = serverData;
}
