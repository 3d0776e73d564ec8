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
import { loadAccount, viewerOf, watchOwnRows, type Viewer } from '@fanline/users';
import { hydrate } from '../hydration/facts.ts';
import { parsePostId, publicPostId, type PostKey } from '../hydration/key.ts';
import { loadEntries } from '../hydration/load.ts';
import { MARK_COUNTS } from '../marks/read.ts';
import { checkForEach } from '../pipeline/check-for-each.ts';
import { needsOf } from '../policy/rule.ts';
import { SEEING, type VisiblePost } from '../policy/seeing.ts';
import { QUOTED } from '../quotes/quoted.ts';
import { REPLY_COUNT } from '../replies/facts.ts';

/** A post is watched through all the shared rows that these load. They must cover the gateway's `LIVE_FIELDS`. */
const WATCHED = [...needsOf(SEEING), MARK_COUNTS, REPLY_COUNT, QUOTED];
/** Ordinary requests run between two checks. */
const LISTENERS_IN_A_CHECK = 250;

/** All the listeners of one check who see the post get one and the same hint, so a gateway may select only ids of it. */
export interface Hint {
  id: string;
  post: VisiblePost | null;
}

interface Listener {
  viewer: Viewer;
  keys: PostKey[];
  mailbox: Mailbox<Hint>;
}

type Read = (context: Context, listeners: () => Listener[]) => Promise<void>;

async function hint(platform: Platform, key: PostKey, listeners: Listener[]): Promise<void> {
  const context = { ...backgroundContext(platform, 'changes'), isQuery: true };
  const posts = await checkForEach(context, listeners, key);
  const id = publicPostId(key);
  const hidden = { id, post: null };
  let shown: Hint | undefined;
  for (const [at, { mailbox }] of listeners.entries()) {
    const post = posts[at];
    mailbox.put(post && !post.repost ? (shown ??= { id, post }) : hidden);
  }
}

const watchPost =
  (key: PostKey): Read =>
  async (context, listeners) => {
    const [post] = await loadEntries(context, null, [key]);
    if (post) await hydrate(context, [post], WATCHED);
    for (const some of slicesOf(listeners(), LISTENERS_IN_A_CHECK)) await hint(context.platform, key, some);
  };

/** An account that is deleted while it listens goes on as a caller with no account. */
const watchAccount =
  (userId: bigint): Read =>
  async (context, listeners) => {
    watchOwnRows(context, userId);
    const account = await loadAccount(context, userId);
    for (const listener of listeners()) {
      if (account?.deleted) listener.viewer = { ...listener.viewer, id: null };
      await Promise.all(listener.keys.map((key) => hint(context.platform, key, [listener])));
    }
  };

function checkIds(ids: string[]): PostKey[] {
  if (checkCount('ids', ids, MAX_PAGE).length === 0) throw badInput('ids', 'must name at least one post');
  return [...new Set(ids)].map((id) => {
    const key = parsePostId(id);
    if (!key || publicPostId(key) !== id) throw badInput(`ids.${ids.indexOf(id)}`, 'is not the id of a post');
    return key;
  });
}

export async function listen(context: Context, ids: string[]): Promise<Mailbox<Hint>> {
  const keys = checkIds(ids);
  const viewer = await viewerOf(context);
  const reads = keys.map((key): [string, Read] => [publicPostId(key), watchPost(key)]);
  if (viewer.id !== null) reads.push([`viewer ${viewer.id}`, watchAccount(viewer.id)]);
  return listenToReads(context.platform, { viewer, keys }, reads);
}
