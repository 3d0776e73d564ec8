// Tells every process, best effort, which posts have just reached their readers' feeds, and who has a new follow.
// A message is words with spaces between them. Release 1 takes the post ids and passes over the rest.
import { randomUUID } from 'node:crypto';
import { oncePer, type Platform } from '@fanline/platform';
import { parsePostId, publicPostId, type PostKey } from '@fanline/posts';
import { LRUCache } from 'lru-cache';

const TOPIC = 'posts';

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

/** Each process numbers its messages, so that those who hear them can tell when one is lost. */
const senderOf = oncePer((_platform: Platform) => ({ name: randomUUID(), sent: 0 }));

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
  bus.listen(TOPIC, (message) => {
    const [, sender, number] = /^#([\w-]+)_(\d+) /.exec(message) ?? [];
    const last = sender === undefined ? undefined : lastHeard.get(sender);
    if (sender) lastHeard.set(sender, Number(number));
    const words = message.split(' ');
    take({
      posts: words.flatMap((word) => parsePostId(word) ?? []),
      follows: words.flatMap(parseFollow),
      isAfterGap: last !== undefined && Number(number) !== last + 1,
    });
  });
}
