// Tells every process, best effort, which posts have just reached their readers' feeds, and who has a new follow.
// A message is words with spaces between them. Release 1 takes the post ids and passes over the rest.
import { randomUUID } from 'node:crypto';
import { oncePer, type Platform } from '@fanline/platform';
import { parsePostId, publicPostId, type PostKey } from '@fanline/posts';
import { LRUCache } from 'lru-cache';

const TOPIC = 'posts';
const REPEAT_MS = 5000;

export interface NewFollow {
  readerId: bigint;
  authorId: bigint;
  sinceMs: number;
}

export interface Announcement {
  posts: PostKey[];
  follows: NewFollow[];
  /** Whether this process has missed an earlier announcement. */
  isAfterGap: boolean;
}

/**
 * Each process numbers its messages, so that those who hear them can tell when one is lost. It also repeats its last
 * number alone, since the lost one may be the last for a long time.
 */
const senderOf = oncePer(({ bus, db }: Platform) => {
  const sender = { name: `${Date.now()}-${randomUUID()}`, sent: 0 };
  const repeating = setInterval(
    () => (db.isClosed ? clearInterval(repeating) : bus.broadcast(TOPIC, `#${sender.name}_${sender.sent}`)),
    REPEAT_MS,
  ).unref();
  return sender;
});

export function announce(platform: Platform, { posts = [], follows = [] }: Partial<Announcement>): void {
  const words = [
    ...posts.map(publicPostId),
    ...follows.map(({ readerId, authorId, sinceMs }) => `f${readerId}_${authorId}_${sinceMs}`),
  ];
  if (words.length === 0) return;
  const sender = senderOf(platform);
  platform.bus.broadcast(TOPIC, [`#${sender.name}_${++sender.sent}`, ...words].join(' '));
}

function parseFollow(word: string): NewFollow[] {
  const [, reader, author, since] = /^f(\d+)_(\d+)_(\d+)$/.exec(word) ?? [];
  return reader && author
    ? [{ readerId: BigInt(reader), authorId: BigInt(author), sinceMs: Number(since) }]
    : [];
}

export function onAnnounced({ bus }: Platform, take: (announcement: Announcement) => void): void {
  const lastHeard = new LRUCache<string, number>({ max: 10_000 });
  const listeningSince = Date.now();
  bus.listen(TOPIC, (message) => {
    const words = message.split(' ');
    const [, sender, startedAt, number] = /^#((\d+)-[\w-]+)_(\d+)/.exec(message) ?? [];
    // The earlier messages of a process that began before this one were never meant for it.
    const last = lastHeard.get(String(sender)) ?? (Number(startedAt) > listeningSince ? 0 : undefined);
    if (sender) lastHeard.set(sender, Number(number));
    take({
      posts: words.flatMap((word) => parsePostId(word) ?? []),
      follows: words.flatMap(parseFollow),
      isAfterGap: last !== undefined && Number(number) !== last + Number(words.length > 1),
    });
  });
}
