// Tells a gateway which of a listener's posts may have changed, and whether the listener sees them. The gateway decides whether
// to send a notice. A post's shared rows are watched once for all its listeners, and an account's own rows once for all its posts.
import {
  backgroundContext,
  badInput,
  checkCount,
  listenToReads,
  MAX_PAGE,
  slicesOf,
} from '@fanline/platform';
import type { Context, Mailbox, Platform } from '@fanline/platform';
import { loadAccount, mayDiffer, viewerOf, watchOwnRows, type OwnAccess, type Viewer } from '@fanline/users';
import { hydrate } from '../hydration/facts.ts';
import { parsePostId, publicPostId, type PostKey } from '../hydration/key.ts';
import { loadEntries } from '../hydration/load.ts';
import { MARK_COUNTS } from '../marks/read.ts';
import { checkEntries } from '../pipeline/check.ts';
import { checkForEach } from '../pipeline/check-for-each.ts';
import { needsOf } from '../policy/rule.ts';
import { SEEING, type VisiblePost } from '../policy/seeing.ts';
import { QUOTED } from '../quotes/quoted.ts';
import { REPLY_COUNT, THREAD_COUNT } from '../replies/facts.ts';
import { loadOwnAccess } from './own-access.ts';

/** A post is watched through all the shared rows that these load. They must cover the gateway's `LIVE_FIELDS`. */
const WATCHED = [...needsOf(SEEING), MARK_COUNTS, REPLY_COUNT, THREAD_COUNT];
/** Ordinary requests run between two checks. */
const LISTENERS_IN_A_CHECK = 250;

/** All the listeners of one check who see the post get one and the same hint, so a gateway may select only what is the same for all. */
export interface Hint {
  id: string;
  post: VisiblePost | null;
}

interface Listener {
  viewer: Viewer;
  /** By their public ids. */
  keys: Map<string, PostKey>;
  /** By their names, the listener's own rows as they were at the last look. */
  known: Map<string, OwnAccess>;
  mailbox: Mailbox<Hint>;
}

type Read = (context: Context, listeners: () => Listener[]) => Promise<void>;

/** What it loads joins no watch. */
const newContext = (platform: Platform): Context => ({
  ...backgroundContext(platform, 'changes'),
  isQuery: true,
});

async function hint(platform: Platform, key: PostKey, listeners: Listener[]): Promise<void> {
  const posts = await checkForEach(newContext(platform), listeners, key);
  const id = publicPostId(key);
  const hidden = { id, post: null };
  let shown: Hint | undefined;
  for (const [at, { mailbox }] of listeners.entries()) {
    const post = posts[at];
    mailbox.put(post && !post.repost ? (shown ??= { id, post }) : hidden);
  }
}

const watchPost =
  (key: PostKey, withQuoted: boolean): Read =>
  async (context, listeners) => {
    const [post] = await loadEntries(context, null, [key]);
    if (post) await hydrate(context, [post], withQuoted ? [...WATCHED, QUOTED] : WATCHED);
    const quoted = post && withQuoted && QUOTED.of(post);
    if (quoted) await hydrate(context, [quoted], WATCHED);
    for (const some of slicesOf(listeners(), LISTENERS_IN_A_CHECK)) await hint(context.platform, key, some);
  };

/** All of an account's listeners are looked at together, and each post is checked once for staff and once for the others. */
async function hintOwnChanges(
  context: Context,
  userId: bigint,
  listeners: Listener[],
  isDeleted: boolean,
): Promise<void> {
  const keys = new Map<string, PostKey>();
  for (const listener of listeners) for (const [id, key] of listener.keys) keys.set(id, key);
  const loaded = await loadOwnAccess(context, userId, [...keys.values()]);
  const rowsOf = new Map([...keys.keys()].map((id, at) => [id, loaded[at] ?? []]));
  const due = listeners.map((listener) => ({
    listener,
    ids: [...listener.keys.keys()].filter(
      (id) => isDeleted || rowsOf.get(id)?.some((row) => mayDiffer(listener.known.get(row.name), row)),
    ),
  }));
  for (const isStaff of [false, true]) {
    const own = due.filter(({ listener }) => listener.viewer.isStaff === isStaff);
    const ids = [...new Set(own.flatMap((each) => each.ids))];
    const viewer = { id: isDeleted ? null : userId, isStaff };
    const entries =
      ids.length > 0
        ? await checkEntries(
            context,
            { viewer },
            ids.map((id) => keys.get(id) as PostKey),
          )
        : [];
    const hints = new Map(
      entries.map((entry, at) => [
        ids[at],
        { id: ids[at], post: entry && !entry.repostedBy ? entry.node : null },
      ]),
    );
    for (const { listener, ids } of own) {
      listener.viewer = viewer;
      for (const id of ids) listener.mailbox.put(hints.get(id) as Hint);
      for (const id of listener.keys.keys())
        for (const row of rowsOf.get(id) ?? []) listener.known.set(row.name, row);
    }
  }
}

/** An account that is deleted while it listens goes on as a caller with no account. */
const watchAccount =
  (userId: bigint): Read =>
  async (context, listeners) => {
    watchOwnRows(context, userId);
    const isDeleted = (await loadAccount(context, userId))?.deleted === true;
    if (listeners().length > 0)
      await hintOwnChanges(newContext(context.platform), userId, listeners(), isDeleted);
  };

function checkIds(ids: string[]): PostKey[] {
  if (checkCount('ids', ids, MAX_PAGE).length === 0) throw badInput('ids', 'must name at least one post');
  return [...new Set(ids)].map((id) => {
    const key = parsePostId(id);
    if (!key || publicPostId(key) !== id) throw badInput(`ids.${ids.indexOf(id)}`, 'is not the id of a post');
    return key;
  });
}

export async function listen(context: Context, ids: string[], withQuoted: boolean): Promise<Mailbox<Hint>> {
  const keys = new Map(checkIds(ids).map((key) => [publicPostId(key), key]));
  const viewer = await viewerOf(context);
  const reads = [...keys].map(([id, key]): [string, Read] => [
    `${id} ${withQuoted}`,
    watchPost(key, withQuoted),
  ]);
  const known = new Map<string, OwnAccess>();
  if (viewer.id !== null) {
    // A change between this look and the start of the watch shows in the gateway's first read, and later in a row's version.
    for (const row of (
      await loadOwnAccess(newContext(context.platform), viewer.id, [...keys.values()])
    ).flat())
      known.set(row.name, row);
    reads.push([`viewer ${viewer.id}`, watchAccount(viewer.id)]);
  }
  return listenToReads(context.platform, { viewer, keys, known }, reads);
}
