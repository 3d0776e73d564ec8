import { Mailbox, oncePer, type Platform, type Statement } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import { unmutedFollowSql } from '@fanline/users';
import { Gauge } from 'prom-client';
import { onDelivered } from '../timelines/delivered.ts';

const MOST_WAITING = 100;
const MOST_UNCHECKED = 10_000;
const POSTS_PER_CHECK = 50;

const findReaders: Statement<{ readerId: bigint; authorId: bigint }> = {
  name: 'find-notice-readers',
  text: `SELECT user_id AS "readerId", other_id AS "authorId" FROM (SELECT * FROM relationships
    WHERE user_id = ANY($1::bigint[]) AND other_id = ANY($2::bigint[]) OFFSET 0) AS probed WHERE ${unmutedFollowSql('$3')}`,
};

/** Hands delivered posts, as candidates, to the listeners in this process who follow their authors. */
class Listeners {
  readonly #mailboxes = new Map<bigint, Set<Mailbox<PostKey>>>();
  readonly #unchecked: PostKey[] = [];
  #checking = false;
  readonly #gauge: Gauge;

  constructor(private readonly platform: Platform) {
    this.#gauge = new Gauge({
      name: 'fanline_feed_listeners',
      help: 'Subscriptions that wait for notices.',
      registers: [platform.metrics],
    });
    onDelivered(platform, (posts) => {
      if (this.#mailboxes.size === 0 || this.#unchecked.length > MOST_UNCHECKED) return;
      this.#unchecked.push(...posts);
      if (!this.#checking) void this.#checkAll();
    });
  }

  open(readerId: bigint): Mailbox<PostKey> {
    const own = this.#mailboxes.get(readerId) ?? new Set();
    const mailbox = new Mailbox<PostKey>(MOST_WAITING, () => {
      own.delete(mailbox);
      if (own.size === 0) this.#mailboxes.delete(readerId);
      this.#gauge.dec();
    });
    this.#mailboxes.set(readerId, own.add(mailbox));
    this.#gauge.inc();
    return mailbox;
  }

  // One check runs at a time, and the posts that arrive meanwhile share the next.
  async #checkAll(): Promise<void> {
    this.#checking = true;
    while (this.#unchecked.length > 0) {
      await this.#check(this.#unchecked.splice(0, POSTS_PER_CHECK)).catch((err: unknown) =>
        this.platform.log.warn({ err }, 'dropped notices'),
      );
    }
    this.#checking = false;
  }

  async #check(posts: PostKey[]): Promise<void> {
    const readersOf = new Map(posts.map(({ authorId }) => [authorId, [authorId]]));
    const rows = await this.platform.db.query(
      findReaders,
      [...this.#mailboxes.keys()],
      [...readersOf.keys()],
      new Date(),
    );
    for (const { readerId, authorId } of rows) readersOf.get(authorId)?.push(readerId);
    for (const post of posts) {
      for (const readerId of readersOf.get(post.authorId) ?? []) {
        for (const mailbox of this.#mailboxes.get(readerId) ?? []) mailbox.put(post);
      }
    }
  }
}

export const listenersOf = oncePer((platform: Platform) => new Listeners(platform));
