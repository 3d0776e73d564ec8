// The ordinary actions on posts. Each is done in both the product and the model. See `World.#act` for what it gets.
import { isDeepStrictEqual } from 'node:util';
import { ofUser } from '../support/client.ts';
import { extrasOf } from './content-actions.ts';
import { docketOf } from './docket.ts';
import {
  attachmentsAfter,
  changesContent,
  deletePost,
  isEdit,
  mark,
  refusalOfEdit,
  refusalOfPost,
  setBookmark,
} from './doing.ts';
import { UNMODERATED, USUAL_TERMS } from './model.ts';
import { changeIfAllowed, verdictOn } from './moderation.ts';
import { placingOf } from './placements.ts';
import { reachOf } from './seeing.ts';
import { inputOf } from './steps.ts';
import { placeIn, placeOf } from './stored-model.ts';

export const AUDIENCES = [...Array(7).fill('PUBLIC'), 'FOLLOWERS', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'];
const HOUR_MS = 3_600_000;

export const kindOfReaction = (step) => ({ 2: 'wow', 3: 'down' })[step] ?? 'like';

/** A text that no other post has. Some have the world's tag, and some mention `other`. `forCheck` is a word that the check knows. */
function newText(world, other, number, forCheck, earlier = []) {
  const isMention = number % 4 === 0;
  const word = ['', ' Tea!', ' team', '', ''][world.written % 5];
  const text = `${world.name} ${++world.written}${word}${forCheck ? ` ${forCheck}` : ''}${number % 3 === 0 ? ` ${world.tag}` : ''}${isMention ? ` @${other.handle}` : ''}`;
  const isBound =
    !other.suspended || earlier.some(([account, handle]) => account === other && handle === other.handle);
  const mentioned = isMention && isBound ? [other] : [];
  return { text, mentioned, bindings: mentioned.map((account) => [account, account.handle]) };
}

async function createPost(world, me, other, number, { parent, quoted, placing, terms, word }) {
  const { spaces, audience } = placing ?? {
    spaces: [],
    audience: parent ? undefined : AUDIENCES[number % AUDIENCES.length],
  };
  const { refusal, ...placed } = parent ? { space: parent.space } : placingOf(me, spaces, audience);
  const extras = extrasOf(number);
  const post = {
    ...newText(world, other, number, word),
    ...UNMODERATED,
    ...USUAL_TERMS,
    ...terms,
    author: me,
    attachments: attachmentsAfter([], extras),
    poll: extras.poll,
    expiresAt: extras.expiresAt,
    kind: number % 5 === 0 ? 'run' : 'post',
    ...placed,
    spaces,
    placedIn: spaces,
    parent,
    root: parent?.root ?? parent,
    threadAudience: parent && reachOf(parent.root ?? parent),
    quoted,
  };
  // Some are written up to two days back, so that reposts of them fall on both sides of the rule against echoes.
  const createdAt =
    number % 7 === 0 && !word ? new Date(Date.now() - (1 + (number % 47)) * HOUR_MS + 1e5) : undefined;
  const client = createdAt ? world.app.backendFor(me.client) : me.client;
  const { text, kind } = post;
  const input = {
    ...inputOf(terms),
    ...extras,
    clientId: `key ${world.written}`,
    kind,
    audience,
    createdAt,
    replyToId: parent?.id,
    quoteId: quoted?.id,
    spaceIds: placing?.spaces.map(({ id }) => id),
  };
  const verdict = world.hasCheck && !createdAt ? verdictOn(text, { isPost: true }) : undefined;
  const refusals = [refusalOfPost(me, post), refusal].filter(Boolean);
  const made = await world.write(refusals.length > 0 ? refusals : verdict?.refusal, () =>
    client.post(text, input),
  );
  if (!made) return;
  for (const space of spaces) space.hasPosts = true;
  Object.assign(post, {
    id: made.id,
    isBackdated: Boolean(createdAt),
    place: placeOf(...made.id.slice(1).split('_')),
  });
  world.model.posts.push(post);
  if (verdict) docketOf(post).takeVerdict(verdict);
  post.isAsFirstHeld = verdict?.isHeld;
}

/** `attaching` is the input that gives `changes.attachments`. */
async function updatePost(world, me, post, changes, attaching) {
  const { text, audience, replyPolicy, isQuotable, label } = changes;
  const isChecked = world.hasCheck && isEdit(post, changes);
  const verdict = isChecked ? verdictOn(text ?? post.text, { isPost: true }) : undefined;
  const input = inputOf({ text, audience, replyPolicy, isQuotable, label, ...attaching });
  const refusal =
    refusalOfEdit(me, post, changes) ??
    verdict?.refusal ??
    (verdict?.isHeld && docketOf(post).isUnderDecision() ? 'FORBIDDEN' : undefined);
  if (!(await world.write(refusal, () => me.client.updatePost(post, input)))) return;
  if (Object.entries(changes).some(([field, value]) => !isDeepStrictEqual(post[field], value)))
    post.isAsFirstHeld = false;
  if (changesContent(post, changes)) docketOf(post).noteEdit();
  changeIfAllowed(post, changes, verdict);
}

async function sendMark(world, mutation, me, post, kind) {
  await world.write(mark(world.model, mutation, me, post, kind), () =>
    me.client.mark(mutation, post, { kind }),
  );
  const repost = world.model.reposts.find(({ place }) => !place);
  if (!repost) return;
  // The API gives a repost's place only in its cursor.
  const own = await world.attempt(() =>
    me.client.edges(ofUser(me, 'posts', 'reposts: true'), 'cursor node { id } repostedBy { id }', 100),
  );
  const { cursor } = own.find(({ node, repostedBy }) => repostedBy && node.id === post.id);
  repost.place = placeIn(cursor);
}

function addMark(world, { kind, me, step, post, older }) {
  return (
    older &&
    sendMark(world, kind, me, step === 1 ? post : older, kind === 'react' ? kindOfReaction(step) : undefined)
  );
}

function undoMark(world, { kind, me, oneOf }) {
  const made = oneOf(
    world.model[kind === 'unreact' ? 'reactions' : 'reposts'].filter(({ by }) => by === me),
    3,
  );
  return made && sendMark(world, kind, me, made.post, made.kind);
}

function changeBookmark(world, { kind, me, oneOf, post }) {
  const target = kind === 'bookmark' ? post : oneOf([...me.bookmarks], 3);
  return (
    target && world.write(setBookmark(me, target, kind === 'bookmark'), () => me.client.mark(kind, target))
  );
}

export const POST_ACTS = {
  repost: addMark,
  react: addMark,

  undoRepost: undoMark,
  unreact: undoMark,

  bookmark: changeBookmark,
  unbookmark: changeBookmark,

  post: (world, { me, other, step, number, word, placing, terms, post, isNamed }) =>
    createPost(world, me, other, number, {
      placing,
      terms,
      word,
      quoted: step === 1 || isNamed ? post : undefined,
    }),

  reply: (world, { me, other, step, number, word, post, older }) =>
    createPost(world, me, other, number, { word, parent: step % 2 ? post : older }),

  edit: (world, { me, other, number, word, own }) =>
    own && updatePost(world, me, own, newText(world, other, number, word, own.bindings)),

  audience: (world, { me, number, own }) =>
    own && !own.parent && updatePost(world, me, own, { audience: AUDIENCES[number % AUDIENCES.length] }),

  attach: (world, { me, attaching, own }) =>
    own &&
    updatePost(world, me, own, { attachments: attachmentsAfter(own.attachments, attaching) }, attaching),

  terms: (world, { me, terms, own }) => own && updatePost(world, me, own, terms),

  deletePost(world, { me, step, own, post, isNamed }) {
    const target = step % 2 || isNamed ? own : post;
    return target && world.write(deletePost(me, target), () => me.client.deletePost(target));
  },
};
