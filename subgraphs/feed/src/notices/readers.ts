import { missedNotices, NOTICE_WAIT_MS, type Mailbox } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import type { Delivered } from '../timelines/announce.ts';

/** An account with listeners in this process. */
export interface Reader {
  id: bigint;
  mailboxes: Set<Mailbox<PostKey>>;
  /** Itself, and every account, space and tag that it has followed since it began to listen. The rules decide about each post. */
  routes: Set<bigint>;
}

export function tellOfGap({ mailboxes }: Reader): void {
  for (const mailbox of mailboxes) mailbox.close(missedNotices());
}

function offer({ mailboxes }: Reader, post: PostKey): void {
  for (const mailbox of mailboxes) mailbox.put(post);
}

/** Hands each delivered post once, as a candidate, to the readers who are listed under any of its routes. */
export class ReadersByRoute {
  readonly #readersOf = new Map<bigint, Set<Reader>>();
  /** Oldest first. A post can be announced before this process knows of a follow that was made ahead of it. */
  readonly #recent: { posts: Delivered[]; heardAt: number }[] = [];
  #forgottenUpTo = -Infinity;

  deliver(posts: Delivered[]): void {
    for (const { key, routes } of posts) {
      const readers = new Set<Reader>();
      for (const route of routes) for (const reader of this.#readersOf.get(route) ?? []) readers.add(reader);
      for (const reader of readers) offer(reader, key);
    }
    if (posts.length === 0) return;
    const heardAt = Date.now();
    this.#recent.push({ posts, heardAt });
    const kept = this.#recent.findIndex((recent) => recent.heardAt > heardAt - NOTICE_WAIT_MS);
    this.#forgottenUpTo = this.#recent.splice(0, kept).at(-1)?.heardAt ?? this.#forgottenUpTo;
  }

  /** Lists the reader under each new route, and hands over what only those have delivered since `sinceMs`. */
  add(reader: Reader, routes: bigint[], sinceMs: number): void {
    const added = new Set(routes.filter((route) => !reader.routes.has(route)));
    if (added.size === 0 || reader.mailboxes.size === 0) return;
    if (sinceMs <= this.#forgottenUpTo) return tellOfGap(reader);
    const since = this.#recent.slice(this.#recent.findLastIndex(({ heardAt }) => heardAt < sinceMs) + 1);
    for (const post of since.flatMap(({ posts }) => posts))
      if (
        post.routes.some((route) => added.has(route)) &&
        !post.routes.some((route) => reader.routes.has(route))
      )
        offer(reader, post.key);
    for (const route of added) {
      reader.routes.add(route);
      this.#readersOf.set(route, (this.#readersOf.get(route) ?? new Set()).add(reader));
    }
  }

  remove(reader: Reader): void {
    for (const route of reader.routes) {
      const others = this.#readersOf.get(route);
      if (others?.delete(reader) && others.size === 0) this.#readersOf.delete(route);
    }
  }
}
