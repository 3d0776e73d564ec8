// What the product must answer about cases, decisions and their inbox items, given a model with dockets.
import { expect } from 'vitest';
import { CASE, caseOf, casesOf, MODERATION } from '../support/moderation.ts';
import { isIn } from './accounts.ts';
import { docketOf } from './docket.ts';
import { hasMutedWord } from './lists.ts';
import { contentOf, isShownTo, moderatorSeesCase } from './moderation.ts';
import { hasLeft, isBeingErased, isWithheld, labelsOf, statusOf } from './seeing.ts';
import { STAFF } from './space.ts';

const byJson = (all) => all.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
const idIfShown = (me, target) => (isShownTo(me, target) ? { id: target.id } : null);
const wordsIn = (content) => content && (content.text ?? content.handle ?? content.name);

const saidIn = ({ action, reason = null, message = null, labels = [] }) => ({
  action,
  reason,
  message,
  labels,
});

function moderationFor(me, target) {
  const docket = docketOf(target);
  if (me !== STAFF && !docket.isOwnOf(me) && !target.space?.isModeratedBy(me)) return null;
  const { reason = null, message = null, until = null } = (!docket.isGone() && docket.behind()) || {};
  return {
    ...statusOf(target),
    reason,
    message,
    until,
    canAppeal: docket.isOwnOf(me) && docket.canAppeal(),
  };
}

async function compareTargets({ app, attempt }, me, targets) {
  const fields = ['Post', 'User', 'Space'].map(
    (type) => `... on ${type} { labels serverData ${MODERATION} }`,
  );
  const query = `query ($ids: [ID!]!) { nodes(ids: $ids) { id ${fields.join(' ')} } }`;
  const { nodes } = await attempt(() =>
    (me.client ?? app.staff).ask(query, { ids: targets.map(({ id }) => id) }),
  );
  for (const node of nodes) for (const it of [node, node?.moderation]) it?.labels.sort();
  expect(nodes, 'labels, serverData and moderation').toEqual(
    targets.map((target) =>
      isShownTo(me, target)
        ? {
            id: target.id,
            labels: labelsOf(target),
            serverData: target.serverData,
            moderation: moderationFor(me, target),
          }
        : null,
    ),
  );
}

/** Reports are ordered by a clock, which a fault run sets back. */
const comparable = ({ content, latestReports, ...fields }) => ({
  ...fields,
  content: wordsIn(content),
  latestReports: byJson(latestReports.map((it) => ({ ...it, content: wordsIn(it.content) }))),
});

function caseFor(me, target, queue) {
  const { decisions, reports, isOpenIn, isGone, appeals } = docketOf(target);
  const isStaff = me === STAFF;
  const removal = decisions.findLast(({ action, liftsRemoval }) => action === 'REMOVE' || liftsRemoval);
  const isKeptBack =
    !isStaff && (target.deleted || isWithheld(target)) && removal?.action === 'REMOVE' && !removal.space;
  const appealIn = (decision) =>
    ((isStaff || decision?.space) && !decision?.appellant?.deleted && decision?.appeal) || null;
  const all = [...reports.values()];
  const wasInReach = ({ reach }) => isStaff || reach === 'SPACE' || isIn(me, target.author, reach);
  return {
    targetId: target.id,
    isOpen: isOpenIn(queue),
    target: idIfShown(me, target),
    content: target.deleted || isKeptBack || (!isStaff && isGone()) ? null : contentOf(target).words,
    appeal: isOpenIn(queue) ? appealIn(appeals().at(-1)) : null,
    reasons: ['hate', 'spam']
      .map((reason) => ({ reason, count: all.filter((it) => it.reason === reason).length }))
      .filter(({ count }) => count > 0)
      .toSorted((a, b) => b.count - a.count),
    latestReports: byJson(
      all.map(({ reason, text = null, by, content }) => ({
        reason,
        ...(isStaff && !by.deleted
          ? { text, reporter: { handle: by.handle } }
          : { text: null, reporter: null }),
        content: !isKeptBack && wasInReach(content) ? content.words : null,
      })),
    ),
    decisions: decisions
      .filter(({ action }) => action !== 'HOLD')
      .map((it) => ({
        ...saidIn(it),
        by: it.by === STAFF ? (isStaff ? 'service' : 'staff') : (it.by?.id ?? null),
        appeal: appealIn(it),
      }))
      .toReversed()
      .slice(0, 50),
  };
}

/** The staff's queue has the cases of all worlds, so this reads the details one case at a time. */
async function compareStaffQueue({ app, attempt }, targets) {
  const ids = targets.map(({ id }) => id);
  const open = await attempt(() => app.staff.edges('moderationCases LIST()', 'node { targetId }', 100));
  const hasCase = (target) => docketOf(target).queues.size > 0 && !docketOf(target).account?.deleted;
  expect(
    open.flatMap(({ node }) => (ids.includes(node.targetId) ? node.targetId : [])).toSorted(),
    "the staff's queue",
  ).toEqual(
    targets
      .flatMap((target) => (hasCase(target) && target.docket.isOpenIn(STAFF) ? target.id : []))
      .toSorted(),
  );
  for (const target of targets.filter(({ docket }) => docket.queues.size > 0)) {
    const got = await attempt(() => caseOf(app.staff, target));
    expect(got && comparable(got), 'a case').toEqual(hasCase(target) ? caseFor(STAFF, target, STAFF) : null);
  }
}

async function compareSpaceQueues({ app, attempt, model }, me, space) {
  const posts = model.posts.filter(
    (post) =>
      post.docket?.queues.has(space) && (me === STAFF ? !post.author.deleted : moderatorSeesCase(me, post)),
  );
  for (const isOpen of [true, false]) {
    const args = `spaceId: "${space.id}", isOpen: ${isOpen}`;
    const got = await attempt(() => casesOf(me.client ?? app.staff, args, `${CASE} since`));
    const times = got.map(({ since }) => since);
    expect(isOpen ? times : times.toReversed()).toEqual(times.toSorted());
    expect(byJson(got.map(({ since: _since, ...fields }) => comparable(fields))), "a space's queue").toEqual(
      byJson(posts.map((post) => caseFor(me, post, space)).filter((it) => it.isOpen === isOpen)),
    );
  }
}

export const NOTICE_TYPES = ['MODERATED', 'REPORT_DECIDED'];

/** A worker looks up the owners and the reporters, so an item is unsure if those have changed since the decision. */
function noticesFor(me, target) {
  const { notices, reports, account, isOwnOf } = docketOf(target);
  const isHeard = (post) => !hasLeft(me, post) && !me.mutes.has(post.author) && !hasMutedWord(me, post);
  return notices
    .filter(({ to, decision }) => (decision ? isOwnOf(me) : to.includes(me)))
    .map(({ type, to, decision, report }) => ({
      isSure: decision ? to.includes(me) : reports.get(me) === report && !account?.deleted,
      line: JSON.stringify({
        type,
        targetId: target.id,
        post: target.author && isHeard(target) && !isBeingErased(target) ? idIfShown(me, target) : null,
        space: target.ties ? idIfShown(me, target) : null,
        decision: decision ? { ...saidIn(decision), by: null } : null,
      }),
    }));
}

async function compareNotices({ attempt }, me, targets) {
  const fields = 'type targetId post { id } space { id } decision { action reason message labels by }';
  const got = await attempt(() =>
    me.client.edges(`inbox LIST(types: [${NOTICE_TYPES.join()}])`, `node { ${fields} }`, 20),
  );
  const isUnsure = (post) => targets.some((it) => it.id === post?.id && isBeingErased(it));
  const lines = got.map(({ node }) =>
    JSON.stringify({ ...node, post: isUnsure(node.post) ? null : node.post }),
  );
  const wanted = targets.flatMap((target) => noticesFor(me, target)).toSorted((a, b) => b.isSure - a.isSure);
  const isTaken = ({ line }) => lines.includes(line) && lines.splice(lines.indexOf(line), 1);
  const missing = wanted.filter((it) => !isTaken(it) && it.isSure).map(({ line }) => line);
  expect({ missing, extra: lines }, 'the items about decisions').toEqual({ missing: [], extra: [] });
}

/** After draining. */
export async function compareModeration(world) {
  const { model, seats, spaces } = world;
  const targets = [...model.accounts, ...model.spaces, ...model.posts];
  const touched = targets.filter(
    (it) => docketOf(it).queues.size > 0 || it.moderatorLabels.length > 0 || it.serverData,
  );
  const isQueued = (space) => model.posts.some(({ docket }) => docket.queues.has(space));
  await Promise.all([
    compareStaffQueue(world, targets),
    ...[STAFF, ...seats].map(async (me) => {
      await compareTargets(world, me, [...new Set([...seats, ...spaces, ...touched])].slice(-100));
      for (const space of spaces)
        if (space.isModeratedBy(me) && space.isSeenBy(me) && isQueued(space))
          await compareSpaceQueues(world, me, space);
      if (me !== STAFF) await compareNotices(world, me, targets);
    }),
  ]);
}
