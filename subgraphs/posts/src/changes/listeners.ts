// Tells a gateway which of a listener's posts may have changed, and whether the listener sees them. The gateway decides whether
// to send a notice. A post's shared rows are watched once for all its listeners, and each listener's own rows once for all its posts.
import {
  backgroundContext,
  badInput,
  checkCount,
  keepReading,
  Mailbox,
  MAX_PAGE,
  oncePer,
  requireJournal,
  slicesOf,
} from '@fanline/platform';
import type { Context, Platform } from '@fanline/platform';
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
  mailbox: Mailbox<Hint>;
}

interface WatchedPost extends ReturnType<typeof keepReading> {
  listeners: Set<Listener>;
}

const watchedPostsOf = oncePer((_platform: Platform) => new Map<string, WatchedPost>());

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

function watchPost(platform: Platform, key: PostKey): WatchedPost {
  const listeners = new Set<Listener>();
  let isFirst = true;
  async function read(context: Context): Promise<void> {
    const [post] = await loadEntries(context, null, [key]);
    if (post) await hydrate(context, [post], WATCHED);
    if (!isFirst)
      for (const some of slicesOf([...listeners], LISTENERS_IN_A_CHECK)) await hint(platform, key, some);
    isFirst = false;
  }
  const fail = (error: Error): void => listeners.forEach(({ mailbox }) => mailbox.close(error));
  return { listeners, ...keepReading(platform, { owner: listeners, read, fail }) };
}

function join(platform: Platform, key: PostKey, listener: Listener): ReturnType<typeof keepReading> {
  const [all, id] = [watchedPostsOf(platform), publicPostId(key)];
  const watched = all.get(id) ?? watchPost(platform, key);
  all.set(id, watched);
  watched.listeners.add(listener);
  function stop(): void {
    if (!watched.listeners.delete(listener) || watched.listeners.size > 0) return;
    all.delete(id);
    watched.stop();
  }
  return { ready: watched.ready, stop };
}

/** An account that is deleted while it listens goes on as a caller with no account. */
function watchAccount(
  platform: Platform,
  userId: bigint,
  keys: PostKey[],
  listener: Listener,
): ReturnType<typeof keepReading> {
  let isFirst = true;
  async function read(context: Context): Promise<void> {
    watchOwnRows(context, userId);
    if ((await loadAccount(context, userId))?.deleted) listener.viewer = { ...listener.viewer, id: null };
    if (!isFirst) await Promise.all(keys.map((key) => hint(platform, key, [listener])));
    isFirst = false;
  }
  return keepReading(platform, { owner: userId, read, fail: (error) => listener.mailbox.close(error) });
}

function checkIds(ids: string[]): PostKey[] {
  if (checkCount('ids', ids, MAX_PAGE).length === 0) throw badInput('ids', 'must name at least one post');
  return [...new Set(ids)].map((id) => {
    const key = parsePostId(id);
    if (!key || publicPostId(key) !== id) throw badInput(`ids.${ids.indexOf(id)}`, 'is not the id of a post');
    return key;
  });
}

/** Once it has answered, every later change gives a hint. */
export async function listen(context: Context, ids: string[]): Promise<Mailbox<Hint>> {
  const { platform } = context;
  const keys = checkIds(ids);
  await requireJournal(platform);
  const viewer = await viewerOf(context);
  const mailbox = new Mailbox<Hint>(() => reads.forEach((read) => read.stop()));
  const listener = { viewer, mailbox };
  const reads = keys.map((key) => join(platform, key, listener));
  if (viewer.id !== null) reads.push(watchAccount(platform, viewer.id, keys, listener));
  try {
    await Promise.all(reads.map(({ ready }) => ready));
  } catch (error) {
    mailbox.close();
    throw error;
  }
  return mailbox;
}
