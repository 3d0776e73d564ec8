import { missedNotices, NOTICE_WAIT_MS, type Mailbox } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';

/** An account with listeners in this process. */
export interface Reader {
  id: bigint;
  mailboxes: Set<Mailbox<PostKey>>;
  /** Itself, and all whom it has followed since it began to listen. The rules decide about each post. */
  authorIds: Set<bigint>;
}

export function tellOfGap({ mailboxes }: Reader): void {
  for (const mailbox of mailboxes) mailbox.close(missedNotices());
}

function offer({ mailboxes }: Reader, post: PostKey): void {
  for (const mailbox of mailboxes) mailbox.put(post);
}

/** Hands each delivered post, as a candidate, to the readers who are listed under its author. */
export class ReadersByAuthor {
  readonly #readersOf = new Map<bigint, Set<Reader>>();
  /** Oldest first. A post can be announced before this process knows of a follow that was made ahead of it. */
  readonly #recent: { posts: PostKey[]; heardAt: number }[] = [];
  #forgottenUpTo = -Infinity;

  deliver(posts: PostKey[]): void {
    for (const post of posts)
      for (const reader of this.#readersOf.get(post.authorId) ?? []) offer(reader, post);
    if (posts.length === 0) return;
    const heardAt = Date.now();
    this.#recent.push({ posts, heardAt });
    const kept = this.#recent.findIndex((recent) => recent.heardAt > heardAt - NOTICE_WAIT_MS);
    this.#forgottenUpTo = this.#recent.splice(0, kept).at(-1)?.heardAt ?? this.#forgottenUpTo;
  }

  /** Lists the reader under each new author, and hands over what those have had delivered since `sinceMs`. */
  add(reader: Reader, authorIds: bigint[], sinceMs: number): void {
    const added = new Set(authorIds.filter((id) => !reader.authorIds.has(id)));
    if (added.size === 0 || reader.mailboxes.size === 0) return;
    if (sinceMs <= this.#forgottenUpTo) return tellOfGap(reader);
    for (const id of added) {
      reader.authorIds.add(id);
      this.#readersOf.set(id, (this.#readersOf.get(id) ?? new Set()).add(reader));
    }
    const since = this.#recent.slice(this.#recent.findLastIndex(({ heardAt }) => heardAt < sinceMs) + 1);
    for (const post of since.flatMap(({ posts }) => posts)) if (added.has(post.authorId)) offer(reader, post);
  }

  remove(reader: Reader): void {
    for (const id of reader.authorIds) {
      const others = this.#readersOf.get(id);
      if (others?.delete(reader) && others.size === 0) this.#readersOf.delete(id);
    }
  }
}
