import { Mailbox, missedNotices, NOTICE_WAIT_MS, oncePer, type Platform } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import { followedIds } from '@fanline/users';
import { Gauge } from 'prom-client';
import { onAnnounced, type Announcement } from '../timelines/announce.ts';
import { readEpoch } from '../timelines/stamp.ts';

const EPOCH_CHECK_MS = 1000;

/** An account with listeners in this process. */
interface Reader {
  id: bigint;
  mailboxes: Set<Mailbox<PostKey>>;
  /** Itself, and all whom it has followed since it began to listen. The rules decide about each post. */
  authorIds: Set<bigint>;
}

function tellOfGap({ mailboxes }: Reader): void {
  for (const mailbox of mailboxes) mailbox.close(missedNotices());
}

/** Hands each delivered post, as a candidate, to the listeners in this process who follow its author. */
class Listeners {
  readonly #readers = new Map<bigint, Reader>();
  readonly #readersOf = new Map<bigint, Set<Reader>>();
  /** Oldest first. A post can be announced before this process knows of a follow that was made ahead of it. */
  readonly #recent: { posts: PostKey[]; heardAt: number }[] = [];
  #forgottenUpTo = -Infinity;
  #epoch?: bigint;
  #epochCheck?: NodeJS.Timeout;
  readonly #gauge: Gauge;

  constructor(private readonly platform: Platform) {
    this.#gauge = new Gauge({
      name: 'fanline_feed_listeners',
      help: 'Subscriptions that wait for notices.',
      registers: [platform.metrics],
    });
    onAnnounced(platform, (announcement) => this.#take(announcement));
  }

  #take({ posts, follows, isAfterGap }: Announcement): void {
    if (isAfterGap) for (const reader of this.#readers.values()) tellOfGap(reader);
    for (const { readerId, authorId, sinceMs } of follows) {
      const reader = this.#readers.get(readerId);
      if (reader) this.#addAuthors(reader, [authorId], sinceMs);
    }
    for (const post of posts)
      for (const { mailboxes } of this.#readersOf.get(post.authorId) ?? [])
        for (const mailbox of mailboxes) mailbox.put(post);

    if (posts.length > 0) this.#remember(posts);
  }

  #remember(posts: PostKey[]): void {
    const heardAt = Date.now();
    this.#recent.push({ posts, heardAt });
    const kept = this.#recent.findIndex((recent) => recent.heardAt > heardAt - NOTICE_WAIT_MS);
    this.#forgottenUpTo = this.#recent.splice(0, kept).at(-1)?.heardAt ?? this.#forgottenUpTo;
  }

  /** Indexes the reader under each new author, and hands over what those have had delivered since `sinceMs`. */
  #addAuthors(reader: Reader, authorIds: bigint[], sinceMs: number): void {
    if (this.#readers.get(reader.id) !== reader) return;
    const added = new Set(authorIds.filter((id) => !reader.authorIds.has(id)));
    for (const id of added) {
      reader.authorIds.add(id);
      this.#readersOf.set(id, (this.#readersOf.get(id) ?? new Set()).add(reader));
    }
    if (added.size > 0 && sinceMs <= this.#forgottenUpTo) return tellOfGap(reader);
    const since = this.#recent.slice(this.#recent.findLastIndex(({ heardAt }) => heardAt < sinceMs) + 1);
    for (const post of since.flatMap(({ posts }) => posts))
      if (added.has(post.authorId)) for (const mailbox of reader.mailboxes) mailbox.put(post);
  }

  #forget(reader: Reader): void {
    this.#readers.delete(reader.id);
    for (const id of reader.authorIds) {
      const others = this.#readersOf.get(id);
      if (others?.delete(reader) && others.size === 0) this.#readersOf.delete(id);
    }
  }

  /** An import adds follows with no events, and raises the epoch. */
  async #followImports(): Promise<void> {
    const checkedAt = Date.now();
    const epoch = await readEpoch(this.platform);
    if (epoch !== this.#epoch)
      for (const reader of [...this.#readers.values()])
        this.#addAuthors(reader, await followedIds(this.platform, reader.id), checkedAt - EPOCH_CHECK_MS);
    this.#epoch = epoch;
  }

  #watchEpoch(): void {
    this.#epochCheck ??= setTimeout(() => {
      const checked = this.#readers.size > 0 ? this.#followImports() : Promise.resolve();
      void checked
        .catch((err: unknown) => this.platform.log.debug({ err }, 'could not check for imported follows'))
        .then(() => {
          this.#epochCheck = undefined;
          if (this.#readers.size > 0) this.#watchEpoch();
        });
    }, EPOCH_CHECK_MS).unref();
  }

  async open(readerId: bigint): Promise<Mailbox<PostKey>> {
    const openedAt = Date.now();
    const reader: Reader = this.#readers.get(readerId) ?? {
      id: readerId,
      mailboxes: new Set(),
      authorIds: new Set(),
    };
    let counted = 0;
    const mailbox = new Mailbox<PostKey>(() => {
      reader.mailboxes.delete(mailbox);
      if (reader.mailboxes.size === 0) this.#forget(reader);
      this.#gauge.dec(counted);
    });
    // The reader is listed before its follows are read, so a follow is either in the answer or announced to it.
    reader.mailboxes.add(mailbox);
    this.#readers.set(readerId, reader);
    try {
      this.#epoch ??= await readEpoch(this.platform);
      this.#addAuthors(reader, [readerId, ...(await followedIds(this.platform, readerId))], openedAt);
    } catch (error) {
      mailbox.close();
      throw error;
    }
    this.#watchEpoch();
    if (reader.mailboxes.has(mailbox)) this.#gauge.inc((counted = 1));
    return mailbox;
  }
}

export const listenersOf = oncePer((platform: Platform) => new Listeners(platform));
