// An account's inbox settings and muted threads.
import { setInbox, setThreadMuted } from '../support/activity.ts';
import { APP_KINDS } from './app-items.ts';
import { isBeingErased, sees } from './seeing.ts';

const TYPES = [
  'FOLLOWED',
  'REACTED',
  'REACTED',
  'REPOSTED',
  'REPLIED',
  'MENTIONED',
  'POSTED',
  'POLL_ENDED',
  'SPACE_INVITED',
  'APP',
  'APP',
];

const choicesOf = (me) => (me.inboxChoices ??= { senders: new Map(), threads: new Set() });

const threadOf = (post) => (post.root ?? post).id;

export const isOff = (me, type) => choicesOf(me).senders.get(`${type} `) === 'NOBODY';

/** The item as `me` has chosen to hear it, or null. */
export function asChosen(me, item) {
  const { senders, threads } = choicesOf(me);
  const { type, kind = '', post, actors } = item;
  const from = senders.get(`${type} ${kind}`);
  const about = [post, post?.author !== me && post?.quoted].filter(Boolean);
  if (from === 'NOBODY' || about.some((it) => threads.has(threadOf(it)))) return null;
  return from === 'FOLLOWED' ? { ...item, actors: actors.filter((actor) => me.follows.has(actor)) } : item;
}

export const INBOX_CHOICE_STEPS = {
  inboxSetting(turn) {
    const { me } = turn;
    const type = turn.pick(TYPES);
    const setting = {
      type,
      kind: type === 'APP' ? turn.pick(APP_KINDS) : undefined,
      from: turn.pick(['EVERYONE', 'FOLLOWED', 'FOLLOWED', 'NOBODY']),
    };
    const rule = () =>
      me.suspended
        ? 'FORBIDDEN'
        : void choicesOf(me).senders.set(`${setting.type} ${setting.kind ?? ''}`, setting.from);
    return [{ rule, request: () => setInbox(me.client, setting) }];
  },

  muteThread(turn) {
    const [post, isMuted] = [turn.post((it) => !it.deleted), turn.mostly()];
    const me = post && turn.account((it) => it === (post.root ?? post).author);
    if (!post || me.mayLag || isBeingErased(post)) return [];
    function rule() {
      if (me.suspended) return 'FORBIDDEN';
      if (isMuted && !sees(me, post)) return 'NOT_FOUND';
      choicesOf(me).threads[isMuted ? 'add' : 'delete'](threadOf(post));
    }
    return [{ rule, request: () => setThreadMuted(me.client, post, isMuted) }];
  },
};

/** Puts the stored choices into a model. */
export async function loadInboxChoices(accounts, rowsOf) {
  for (const account of accounts.values()) account.inboxChoices = undefined;
  for (const { user_id: id, type, kind, senders } of await rowsOf('inbox_settings'))
    choicesOf(accounts.get(id)).senders.set(`${type} ${kind}`, senders);
  for (const row of await rowsOf('muted_threads'))
    choicesOf(accounts.get(row.user_id)).threads.add(`p${row.post_id}_${row.author_id}`);
}
