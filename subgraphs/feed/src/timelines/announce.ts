// Tells every process which posts have just reached their readers' feeds, and who has a new follow.
import { defineBroadcast, type Platform } from '@fanline/platform';
import { parsePostId, publicPostId, type PostKey } from '@fanline/posts';

const broadcast = defineBroadcast('posts');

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

export function announce(platform: Platform, { posts = [], follows = [] }: Partial<Announcement>): void {
  broadcast.send(platform, [
    ...posts.map(publicPostId),
    ...follows.map(({ readerId, authorId, sinceMs }) => `f${readerId}_${authorId}_${sinceMs}`),
  ]);
}

function parseFollow(word: string): NewFollow[] {
  const [, reader, author, since] = /^f(\d+)_(\d+)_(\d+)$/.exec(word) ?? [];
  return reader && author
    ? [{ readerId: BigInt(reader), authorId: BigInt(author), sinceMs: Number(since) }]
    : [];
}

export function onAnnounced(platform: Platform, take: (announcement: Announcement) => void): void {
  broadcast.listen(platform, (words, isAfterGap) =>
    take({
      posts: words.flatMap((word) => parsePostId(word) ?? []),
      follows: words.flatMap(parseFollow),
      isAfterGap,
    }),
  );
}
