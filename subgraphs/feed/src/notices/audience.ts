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
import {
  checkForEach,
  MUTED_WORDS,
  postCursor,
  type PostEdge,
  type PostKey,
  type Reading,
} from '@fanline/posts';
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

/** The edges of the checks that pass. */
async function edgesFor(platform: Platform, checks: Check[]): Promise<Map<Check, PostEdge>> {
  const context = backgroundContext(platform, 'notices');
  const byPost = new Map<PostKey, Check[]>();
  for (const check of checks) if (!byPost.get(check.post)?.push(check)) byPost.set(check.post, [check]);
  const edges = new Map<Check, PostEdge>();
  async function checkPost([key, own]: [PostKey, Check[]]): Promise<void> {
    const nodes = await checkForEach(
      context,
      own.map(({ home }) => home),
      key,
      MUTED_WORDS,
    );
    let edge: PostEdge | undefined;
    for (const [at, node] of nodes.entries())
      if (node)
        edges.set(
          own[at] as Check,
          (edge ??= { cursor: postCursor(key), key, node, repostedBy: node.repost?.by ?? null }),
        );
  }
  const [deleted] = await Promise.all([
    deletedAmong(platform, [...new Set(checks.map(({ readerId }) => readerId))]),
    ...[...byPost].map(checkPost),
  ]);
  for (const check of deleted.size > 0 ? checks : []) if (deleted.has(check.readerId)) edges.delete(check);
  return edges;
}

/** Waits out an outage, since a listener who was sent away during one could not subscribe again. */
async function runRound(platform: Platform, checks: Check[]): Promise<void> {
  let edges: Map<Check, PostEdge> | undefined;
  while (!edges) {
    edges = await edgesFor(platform, checks).catch((error: unknown) => {
      if (!isOutage(error) || platform.db.isClosed) throw error;
      return pause(RETRY_MS).then(() => undefined);
    });
  }
  for (const [index, check] of checks.entries()) {
    if (index > 0 && index % NOTICES_IN_A_TURN === 0) await new Promise(setImmediate);
    if (performance.now() - check.askedAt > NOTICE_WAIT_MS) check.reject(missedNotices());
    else check.resolve(edges.get(check) ?? null);
  }
}

const waitingChecks = oncePer((_platform: Platform): Check[] => []);

/** One round runs at a time, and the checks that arrive meanwhile share the next. */
async function runRounds(platform: Platform, waiting: Check[]): Promise<void> {
  while (waiting.length > 0) {
    await new Promise(setImmediate);
    const checks = waiting.slice(0, CHECKS_IN_A_ROUND);
    await runRound(platform, checks).catch((err: unknown) => {
      if (!platform.db.isClosed) platform.log.error({ err }, 'could not check notices');
      for (const check of checks) check.reject(missedNotices());
    });
    waiting.splice(0, checks.length);
  }
}

/** Null unless the post is in the reader's feed now. */
export const edgeForListener = (
  platform: Platform,
  { readerId, home }: Listener,
  post: PostKey,
): Promise<PostEdge | null> =>
  new Promise((resolve, reject) => {
    const waiting = waitingChecks(platform);
    if (waiting.push({ post, askedAt: performance.now(), resolve, reject, readerId, home }) === 1)
      void runRounds(platform, waiting);
  });
