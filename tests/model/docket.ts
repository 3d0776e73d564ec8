// All that moderation knows of one post, account or space: its decisions, its reports, and its place in each queue.
import { isDeepStrictEqual } from 'node:util';
import { STAFF } from './space.ts';

export const STATE_AFTER = { HOLD: 'HELD', LIMIT: 'LIMITED', REMOVE: 'REMOVED', SUSPEND: 'SUSPENDED' };

/** It stands in the place of a decision, for the labels of the check. */
const CHECK = {};

/** Which earlier decisions each action ends. */
const ENDS = {
  DISMISS: () => false,
  LABEL: () => false,
  LIMIT: ({ action }) => action in STATE_AFTER,
  REMOVE: ({ action }) => action === 'REMOVE',
  SUSPEND: ({ action }) => action === 'SUSPEND',
  RESTORE: (it) => it !== CHECK,
};

const saidIn = ({ action, space, reason, message, until, labels = [] }) =>
  JSON.stringify([action, Boolean(space), reason, message, until, labels]);

const statusFrom = (standing, labels) => ({
  state: STATE_AFTER[standing.at(-1)?.action] ?? 'CLEAR',
  moderatorLabels: [...new Set(labels.map(([label]) => label))].toSorted(),
});

export class Docket {
  /** Oldest first, with holds. One is `by` STAFF, by nobody, or by a moderator of its `space`. It may have an `appeal`. */
  decisions = [];
  /** The decisions that hold the target in a state. The last one gives the state, and those before it lie underneath. */
  standing = [];
  /** Pairs of a label and a decision for whose sake it is on. */
  labels = [];
  /** By STAFF or by space, whether the case is open there. */
  queues = new Map();
  /** By reporter. */
  reports = new Map();
  /** The reports and the appealed decisions that have come since staff's queue last closed the case. */
  waiting = new Set();
  /** For the history to take. */
  events = [];
  /** Inbox items. Each has its `type`, whom it is `to`, and its `decision` or `report`. */
  notices = [];

  constructor(target) {
    this.target = target;
    /** The account that is, or that wrote, the target. */
    this.account = target.ties ? undefined : (target.author ?? target);
  }

  /** No decision can change it. */
  isGone = () => this.target.deleted || this.target.state === 'WITHDRAWN';

  isOwnOf = (me) => (this.account ? me === this.account : this.target.tieOf(me).role === 'OWNER');

  /** A post that is deleted as it was first held needs no decision. */
  isOpenIn = (queue) =>
    Boolean(this.queues.get(queue)) && !(this.target.deleted && this.target.isAsFirstHeld);

  appeals = () => this.decisions.filter((it) => this.waiting.has(it));

  /** The decision that `moderation` describes. */
  behind() {
    const labelling = this.labels.map(([, source]) => source);
    return this.standing.at(-1) ?? this.decisions.findLast((it) => labelling.includes(it));
  }

  appealable() {
    const stands = (it) =>
      it.action !== 'HOLD' && (this.standing.includes(it) || this.labels.some(([, source]) => source === it));
    return [...this.decisions.filter(stands), this.behind()].findLast((it) => it && !it.appeal);
  }

  canAppeal() {
    const isWaitingAnyway = this.target.state === 'HELD' && this.isOpenIn(STAFF);
    return Boolean(this.appealable()) && !this.isGone() && !isWaitingAnyway;
  }

  tell(type, me, other, detail, space = this.account ? undefined : this.target) {
    this.events.push({ type, me, other, detail, space, post: this.target.author && this.target });
  }

  #show() {
    const { target } = this;
    const status = statusFrom(this.standing, this.labels);
    if (target.state !== status.state || !isDeepStrictEqual(target.moderatorLabels, status.moderatorLabels))
      target.isAsFirstHeld = false;
    Object.assign(target, status, { suspended: status.state === 'SUSPENDED' });
    if (target.space && !target.parent && ['CLEAR', 'LIMITED'].includes(target.state))
      target.spaces = target.placedIn;
  }

  #open(spaces = []) {
    for (const queue of [STAFF, ...spaces]) this.queues.set(queue, true);
  }

  isUnderDecision = () => this.standing.length > 0 || this.labels.some(([, source]) => source !== CHECK);

  takeVerdict({ isHeld, labels }) {
    const decided = this.labels.filter(([, source]) => source !== CHECK);
    this.labels = [...decided, ...labels.map((label) => [label, CHECK])];
    if (isHeld) {
      this.decisions.push({ action: 'HOLD' });
      this.standing.push(this.decisions.at(-1));
      this.#open();
    }
    this.#show();
  }

  /** `content` is anything that is equal for equal content. */
  report(me, { reason, text, content }, spaces) {
    const earlier = this.reports.get(me);
    const isSame = earlier?.reason === reason && isDeepStrictEqual(earlier.content, content);
    if (isSame || this.waiting.has(earlier)) return;
    this.reports.set(me, { by: me, reason, text, content });
    this.waiting.add(this.reports.get(me));
    this.#open(spaces);
    this.tell('report.created', me, this.account, reason);
  }

  appeal(me, text) {
    const decision = Object.assign(this.appealable(), { appeal: text, appellant: me });
    this.waiting.add(decision);
    this.#open(decision.space && [decision.space]);
    this.tell('appeal.created', me);
  }

  /** What would stand after the decision, and which decisions that would undo. One that `lifts` another undoes only that. */
  #outcomeOf(decision) {
    const { action, space, labels, lifts } = decision;
    const mayEnd = (it) => !space || Boolean(it.space);
    const ends = (it) => this.isGone() || (lifts ? it === lifts : mayEnd(it) && ENDS[action](it));
    const isInForce = !this.isGone();
    function stays([label, source]) {
      if (source === CHECK) return !labels || space || decision.until || labels.includes(label);
      if (lifts || !isInForce) return !ends(source);
      if (!mayEnd(source)) return true;
      return labels
        ? decision.until && !source.until
        : action !== 'RESTORE' && !(source.until && ends(source));
    }
    const lost = this.labels.filter((it) => !stays(it));
    const inherited = isInForce && action in STATE_AFTER ? lost.map(([label]) => label) : [];
    return {
      undone: [...this.standing.filter(ends), ...lost.map(([, source]) => source)],
      standing: [
        ...this.standing.filter((it) => !ends(it)),
        ...(isInForce && action in STATE_AFTER ? [decision] : []),
      ],
      labels: [
        ...this.labels.filter(stays),
        ...((isInForce && labels) || inherited).map((label) => [label, decision]),
      ],
    };
  }

  /** Whether a moderator's decision is passed over before anyone asks what it would undo. */
  isLeftAside(decision) {
    const last = this.decisions.at(-1);
    const isRepeat = decision.action === 'RESTORE' && last && saidIn(last) === saidIn(decision);
    return !this.isOpenIn(decision.space) && (this.isGone() || isRepeat);
  }

  /** Whether a moderator's decision would undo what staff or the check have done. */
  overrules(decision) {
    const { action } = decision;
    const isLetBack = this.decisions.some((it) => it.by === STAFF && it.isMilder && !it.isEditedSince);
    if (action in STATE_AFTER && isLetBack) return true;
    if (this.isGone()) return false;
    const top = this.standing.at(-1);
    if (top && !top.space && (top.action !== 'LIMIT' || ['LIMIT', 'RESTORE'].includes(action))) return true;
    return action === 'RESTORE' && this.labels.length > 0 && this.#outcomeOf(decision).undone.length === 0;
  }

  noteEdit() {
    this.target.isEdited = true;
    for (const decision of this.decisions) decision.isEditedSince = true;
  }

  decide(given) {
    const decision = { ...given };
    const { action, by, space } = decision;
    const [{ undone, standing, labels }, last] = [this.#outcomeOf(decision), this.decisions.at(-1)];
    const isChange =
      !this.isGone() &&
      !isDeepStrictEqual(statusFrom(standing, labels), statusFrom(this.standing, this.labels));
    const isIdle = action === 'DISMISS' || (action === 'RESTORE' && !isChange && undone.length === 0);
    const isRepeat =
      last &&
      saidIn(last) === saidIn(decision) &&
      !isChange &&
      undone.every((it) => (this.isGone() ? it === CHECK : it === last));
    if ((isIdle || isRepeat) && !this.isOpenIn(space ?? STAFF)) return;
    const { state: before } = this.target;
    Object.assign(this, { standing, labels });
    if (!this.isGone()) this.#show();
    const { state } = this.target;
    if (state === 'HELD' && before !== state) {
      this.#open();
      this.tell('post.updated', this.account, this.target.parent?.author, 'HELD');
    }
    if (decision.isAtItsEnd && (!isChange || !['CLEAR', 'LIMITED'].includes(state))) return;

    decision.liftsRemoval = before === 'REMOVED' && state !== before;
    decision.isMilder = ['REMOVED CLEAR', 'REMOVED LIMITED', 'LIMITED CLEAR'].includes(`${before} ${state}`);
    this.decisions.push(decision);
    this.tell('decision.created', this.account, space && by, action);

    const isLeftToStaff =
      (space && this.appeals().some((it) => !it.space)) ||
      (action === 'LABEL' && this.target.state === 'HELD');
    if (!(isIdle || isRepeat) || (this.appeals().length > 0 && !isLeftToStaff)) {
      const to = this.account ? [this.account] : this.target.accountsIn('MEMBER').filter(this.isOwnOf);
      this.notices.push({ type: 'MODERATED', to, decision });
    }
    if (space) this.queues.set(space, false);
    if (!isLeftToStaff && !decision.isAtItsEnd) this.#close();
  }

  #close() {
    for (const queue of [STAFF, ...this.queues.keys()]) this.queues.set(queue, false);
    for (const report of this.reports.values())
      if (this.waiting.has(report)) this.notices.push({ type: 'REPORT_DECIDED', to: [report.by], report });
    this.waiting.clear();
  }
}

export const docketOf = (target) => (target.docket ??= new Docket(target));
