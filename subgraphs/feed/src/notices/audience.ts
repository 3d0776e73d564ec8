// A post may have waited for a slow listener, so the rules run as it leaves the mailbox, on fresh rows. All the
// listeners who are ready for a post are checked together, and those who pass get one and the same edge.
import {
  backgroundContext,
  isOutage,
  missedNotices,
  NOTICE_WAIT_MS,
  oncePer,
  pause,
} from '@fanline/platform';
import type { Platform } from '@fanline/platform';
import { checkEntries, postCursor, type PostEdge, type PostKey, type Reading } from '@fanline/posts';
import { deletedAmong } from '@fanline/users';

const CHECKS_IN_A_ROUND = 2000;
/** This many notices go out in one turn of the event loop, and ordinary requests run in between. */
const NOTICES_IN_A_TURN = 100;
const RETRY_MS = 500;

interface Listener {
  readerId: bigint;
  /** The rules of the feed that it listens to. */
  home: Reading;
}

interface Check extends Listener {
  post: PostKey;
  askedAt: number;
  resolve(edge: PostEdge | null): void;
  reject(error: unknown): void;
}

async function edgesFor(platform: Platform, checks: Check[]): Promise<(PostEdge | null)[]> {
  const context = backgroundContext(platform, 'notices');
  const readerIds = [...new Set(checks.map(({ readerId }) => readerId))];
  const [deleted, entries] = await Promise.all([
    deletedAmong(platform, readerIds),
    Promise.all(checks.map(({ home, post }) => checkEntries(context, home, [post]))),
  ]);
  const edges = new Map<PostKey, PostEdge>();
  return checks.map(({ readerId, post }, index) => {
    const entry = entries[index]?.[0];
    if (!entry || deleted.has(readerId)) return null;
    if (!edges.has(post)) edges.set(post, { cursor: postCursor(post), ...entry });
    return edges.get(post) as PostEdge;
  });
}

/** Waits out an outage, since a listener who was sent away during one could not subscribe again. */
async function runRound(platform: Platform, checks: Check[]): Promise<void> {
  let edges: (PostEdge | null)[] | undefined;
  while (!edges) {
    edges = await edgesFor(platform, checks).catch((error: unknown) => {
      if (!isOutage(error) || platform.db.isClosed) throw error;
      return pause(RETRY_MS).then(() => undefined);
    });
  }
  for (const [index, check] of checks.entries()) {
    if (index > 0 && index % NOTICES_IN_A_TURN === 0) await new Promise(setImmediate);
    if (performance.now() - check.askedAt > NOTICE_WAIT_MS) check.reject(missedNotices());
    else check.resolve(edges[index] ?? null);
  }
}

const waitingChecks = oncePer((_platform: Platform): Check[] => []);

/** One round runs at a time, and the checks that arrive meanwhile share the next. */
async function runRounds(platform: Platform, waiting: Check[]): Promise<void> {
  while (waiting.length > 0) {
    await new Promise(setImmediate);
    const checks = waiting.slice(0, CHECKS_IN_A_ROUND);
    await runRound(platform, checks).catch((err: unknown) => {
      platform.log.error({ err }, 'could not check notices');
      for (const check of checks) check.reject(missedNotices());
    });
    waiting.splice(0, checks.length);
  }
}

/** Null unless the post is in the reader's feed now. */
export const edgeForListener = (
  platform: Platform,
  listener: Listener,
  post: PostKey,
): Promise<PostEdge | null> =>
  new Promise((resolve, reject) => {
    const waiting = waitingChecks(platform);
    if (waiting.push({ post, askedAt: performance.now(), resolve, reject, ...listener }) === 1)
      void runRounds(platform, waiting);
  });
