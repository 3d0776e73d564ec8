// Tells every process which posts have just reached their readers' feeds, and who has a new route. A route is named by a
// number: the id of an author or of a space, or a `tagRoute`.
import { defineBroadcast, type Platform } from '@fanline/platform';
import { parsePostId, publicPostId, type PostKey } from '@fanline/posts';

const broadcast = defineBroadcast('posts');

export interface Delivered {
  key: PostKey;
  routes: bigint[];
}

export interface NewRoute {
  readerId: bigint;
  route: bigint;
  sinceMs: number;
}

export interface Announcement {
  posts: Delivered[];
  follows: NewRoute[];
  /** Whether this process has missed an earlier announcement. */
  isAfterGap: boolean;
}

/** A post is its id, and then a word with its routes unless its author is the only one. The previous release passes over that word. */
const wordsFor = ({ key, routes }: Delivered): string[] =>
  routes.length === 1 && routes[0] === key.authorId
    ? [publicPostId(key)]
    : [publicPostId(key), `r${routes.join('_')}`];

export function announce(platform: Platform, { posts = [], follows = [] }: Partial<Announcement>): void {
  broadcast.send(platform, [
    ...posts.flatMap(wordsFor),
    ...follows.map(({ readerId, route, sinceMs }) => `f${readerId}_${route}_${sinceMs}`),
  ]);
}

function parsePost(word: string, at: number, words: string[]): Delivered[] {
  const [key, next] = [parsePostId(word), words[at + 1]];
  return key
    ? [{ key, routes: next?.startsWith('r') ? next.slice(1).split('_').map(BigInt) : [key.authorId] }]
    : [];
}

function parseFollow(word: string): NewRoute[] {
  const [, reader, route, since] = /^f(\d+)_(\d+)_(\d+)$/.exec(word) ?? [];
  return reader && route ? [{ readerId: BigInt(reader), route: BigInt(route), sinceMs: Number(since) }] : [];
}

export function onAnnounced(platform: Platform, take: (announcement: Announcement) => void): void {
  broadcast.listen(platform, (words, isAfterGap) =>
    take({ posts: words.flatMap(parsePost), follows: words.flatMap(parseFollow), isAfterGap }),
  );
}
