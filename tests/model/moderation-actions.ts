// Turns a generated action about moderation into steps, as space-actions.ts does.
import { FAR_OFF } from '../support/times.ts';
import { docketOf, STATE_AFTER } from './docket.ts';
import {
  appeal,
  decide,
  deleteAsStaff,
  reachEnd,
  report,
  setServerData,
  setSuspended,
} from './moderation.ts';
import { takingOut } from './space-actions.ts';
import { STAFF } from './space.ts';
import { bringEndForward } from './stored-moderation.ts';

const WORDS = ['HOLD', 'HOLD', 'HOLD LABEL', 'LABEL', 'LABEL', 'REFUSE', ''];
const REPLY_POLICIES = ['EVERYONE', 'FOLLOWERS', 'FOLLOWED', 'MENTIONED', 'NOBODY'];

const isAccount = (target) => Boolean(target.client);
const isRoot = ({ parent, isReply }) => !parent && !isReply;

/** What holds for such a post depends on how far a worker has come with its space. */
const isBeingSwept = ({ space }) => space?.deleted;

function rulingFor(turn, me, target) {
  const strongest = isAccount(target) ? 'SUSPEND' : 'REMOVE';
  const undoing = (target.state ?? 'CLEAR') === 'CLEAR' ? [] : ['RESTORE', 'RESTORE'];
  const action = turn.pick(['DISMISS', 'LABEL', 'LIMIT', strongest, strongest, 'RESTORE', ...undoing]);
  const label = `${me === STAFF ? 'staff' : 'moderator'}-${action.toLowerCase()}`;
  const labels = turn.pick([[label], [label], [], ...Array(action === 'LABEL' ? 0 : 5)]);
  return {
    action,
    reason: action in STATE_AFTER ? 'spam' : undefined,
    message: turn.pick([undefined, undefined, 'See the rules']),
    labels: action === 'DISMISS' ? undefined : labels,
    until: ['DISMISS', 'RESTORE'].includes(action) ? undefined : turn.pick([undefined, FAR_OFF]),
  };
}

function deciding(turn, me, target, ruling = rulingFor(turn, me, target)) {
  const { action, ...more } = ruling;
  if (action === 'SUSPEND') Object.assign(target, { isToRestore: true, mayBeSuspended: true });
  return {
    rule: () => decide(me, target, ruling),
    request: () => turn.clientOf(me).decide(target, action, more),
  };
}

/** Each gives one step of a dispute, or nothing if it does not fit the target. */
const MOVES = {
  report(turn, target) {
    const { reports, isOwnOf } = docketOf(target);
    const isAgain = reports.size > 0 && turn.pick([true, false]);
    const me = turn.account((it) =>
      isAgain ? reports.has(it) : !isOwnOf(it) && (target.space?.has(it) ?? true),
    );
    const [reason, text] = [
      turn.pick(['spam', 'spam', 'hate']),
      turn.pick([undefined, turn.world.newName()]),
    ];
    return (
      !me.mayLag && {
        rule: () => report(me, target, reason, text),
        request: () => me.client.report(target, reason, text),
      }
    );
  },

  staffDecide: (turn, target) => deciding(turn, STAFF, target),

  moderatorDecides(turn, target) {
    const { space = turn.space, author } = target;
    const me = turn.account((it) => space.isModeratedBy(it) && space.rankOf(it) > space.rankOf(author));
    return !me.mayLag && deciding(turn, me, target);
  },

  appeal(turn, target) {
    const [me, text] = [turn.account(docketOf(target).isOwnOf), turn.world.newName()];
    return (
      !me.mayLag && { rule: () => appeal(me, target, text), request: () => me.client.appeal(target, text) }
    );
  },

  /** It gives the check something new to read, and a reporter something new to report. */
  edit(turn, target) {
    if (isAccount(target)) return { kind: 'rename', me: target, word: turn.pick(WORDS).replace(' ', '') };
    return target.author && { kind: 'edit', me: target.author, post: target, word: turn.pick(WORDS) };
  },

  takeOut: (turn, post) => takingOut(turn, post.space ?? post.spaces[0] ?? turn.space, post),

  /** For an account, this is `setSuspended`. */
  takeAway(turn, target) {
    const { staff } = turn.world.app;
    if (isAccount(target)) {
      const suspended = !target.suspended;
      Object.assign(target, { isToRestore: suspended, mayBeSuspended: true });
      return { rule: () => setSuspended(target, suspended), request: () => staff.suspend(target, suspended) };
    }
    if (!target.author || turn.pick([true, false])) return null;
    if (turn.pick([true, false])) return { kind: 'deletePost', me: target.author, post: target };
    target.mayBeDeleted = true;
    return { rule: () => deleteAsStaff(target), request: () => staff.deletePost(target) };
  },

  setServerData(turn, target) {
    const data = turn.mostly() ? { note: turn.world.newName() } : null;
    return {
      rule: () => setServerData(target, data),
      request: () => turn.world.app.staff.setServerData(target, data),
    };
  },
};

const USUAL_MOVES =
  'report report report staffDecide staffDecide staffDecide appeal appeal edit takeAway setServerData';
const MOVES_IN_SPACE = `${USUAL_MOVES} report moderatorDecides moderatorDecides moderatorDecides moderatorDecides takeOut`;

/** Several steps about one target, so that decisions meet reports, appeals and one another. */
function* disputing(turn, target, moves) {
  if (!target || isBeingSwept(target)) return;

  for (let left = turn.pick([2, 4, 7]); left > 0; left--) {
    turn.rollAgain();
    const step = MOVES[turn.pick(moves.split(' '))](turn, target);
    if (step) yield step;
  }
  // Most of the world must be able to go on writing.
  if (!target.author && turn.pick([true, false])) yield deciding(turn, STAFF, target, { action: 'RESTORE' });
}

const termsFor = (turn) => ({
  replyPolicy: turn.pick(REPLY_POLICIES),
  isQuotable: turn.pick([true, false]),
  label: turn.pick([null, null, 'spoiler']),
});

export const MODERATION_STEPS = {
  dispute(turn) {
    const { seats, spaces } = turn.world;
    const posts = turn.world.recentPosts();
    const [targets, isOld] = [turn.pick([posts, posts, posts, seats, spaces]), turn.pick([true, false])];
    const target = turn.prefer(targets, (it) => !it.deleted && (!isOld || it.docket?.queues.size > 0));
    return disputing(turn, target, `${USUAL_MOVES}${turn.mostly() ? '' : ' moderatorDecides'}`);
  },

  /** Mostly about a new post by someone who ranks below the moderators. */
  *disputeInSpace(turn) {
    const { space, world } = turn;
    const me = turn.account((it) => space.takesPostsOf(it) && !space.isModeratedBy(it));
    const audience = turn.pick([null, 'PUBLIC', 'SPACE', 'SPACE', 'SPACE']);
    if (audience) yield { kind: 'post', me, placing: { spaces: [space], audience } };
    const post = audience ? world.recentPosts().at(-1) : turn.post((it) => it.space && !it.deleted);
    yield* disputing(turn, post, MOVES_IN_SPACE);
  },

  /** The check reads a new post, and staff mostly answer if it is held. */
  *checkedPost(turn) {
    const { me, world } = turn;
    const [kind, word] = [turn.pick(['post', 'post', 'reply']), turn.pick(WORDS)];
    yield { kind, word, number: turn.pick([4, 8, 12, 24, 9]) };
    const post = world.recentPosts().at(-1);
    if (post?.author !== me || !word.includes('HOLD') || isBeingSwept(post) || !turn.mostly()) return;
    yield deciding(turn, STAFF, post);
    if (turn.mostly()) yield deciding(turn, STAFF, post, { action: 'RESTORE' });
  },

  /** An author says who may reply and quote, and others try. */
  *terms(turn) {
    const isNew = turn.pick([true, false]);
    if (isNew) yield { kind: 'post', terms: termsFor(turn) };
    const roots = turn.world.recentPosts().filter(isRoot);
    const root = isNew ? roots.at(-1) : turn.prefer(roots, (it) => roots.some(({ quoted }) => quoted === it));
    if (!root) return;
    if (!isNew) yield { kind: 'terms', me: root.author, post: root, terms: termsFor(turn) };
    for (const kind of ['reply', 'reply', 'post']) {
      const thread = turn.world.recentPosts().filter((it) => it.root === root);
      yield { kind, me: turn.pick(turn.world.seats), post: turn.pick([root, ...thread]) };
    }
  },

  endOfDecision(turn) {
    const { world } = turn;
    const due = [...world.seats, ...world.spaces, ...world.recentPosts()]
      .filter((target) => target.docket && !target.docket.isGone() && !isBeingSwept(target))
      .flatMap(({ docket }) =>
        [...docket.standing, ...docket.labels.map(([, decision]) => decision)]
          .filter(({ until }) => until)
          .map((it) => [docket, it]),
      );
    const [{ target, decisions } = {}, decision] = turn.pick(due) ?? [];
    if (!decision) return [];
    const number = decisions.indexOf(decision) + 1;
    return [
      { rule: () => reachEnd(target, decision), request: () => bringEndForward(world.app, target, number) },
    ];
  },
};
