import { Mailbox, oncePer, pause, type Platform } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import { followedIds } from '@fanline/users';
import { Gauge } from 'prom-client';
import { onAnnounced } from '../timelines/announce.ts';
import { readStamp, readStamps } from '../timelines/stamp.ts';
import { ReadersByAuthor, tellOfGap, type Reader } from './readers.ts';

const CHECK_EVERY_MS = 1000;
const READERS_IN_A_CHECK = 1000;

interface Known extends Reader {
  /** Settles once its follows have first been read. */
  ready?: Promise<void>;
  /** Its stamp before its follows were last read, and the last time at which that was found to be current. */
  stamp?: bigint;
  checkedAt: number;
}

/**
 * The listeners in this process, filed under the authors whom their accounts follow. Workers announce each new follow, and a
 * check of the stamps finds the follows that nobody announces.
 */
class Listeners {
  /** The one that was checked longest ago is first. */
  readonly #readers = new Map<bigint, Known>();
  readonly #byAuthor = new ReadersByAuthor();
  #isChecking = false;
  readonly #gauge: Gauge;

  constructor(private readonly platform: Platform) {
    this.#gauge = new Gauge({
      name: 'fanline_feed_listeners',
      help: 'Subscriptions that wait for notices.',
      registers: [platform.metrics],
    });
    onAnnounced(platform, ({ posts, follows, isAfterGap }) => {
      if (isAfterGap) for (const reader of this.#readers.values()) tellOfGap(reader);
      for (const { readerId, authorId, sinceMs } of follows) {
        const reader = this.#readers.get(readerId);
        if (reader) this.#byAuthor.add(reader, [authorId], sinceMs);
      }
      this.#byAuthor.deliver(posts);
    });
  }

  async #readFollows(reader: Known, stamp: bigint): Promise<void> {
    this.#byAuthor.add(
      reader,
      [reader.id, ...(await followedIds(this.platform, reader.id))],
      reader.checkedAt,
    );
    reader.stamp = stamp;
  }

  /** An import or an older release makes follows that nobody announces. Any new follow changes the reader's stamp. */
  async #checkStamps(): Promise<void> {
    const due: Known[] = [];
    for (const reader of this.#readers.values())
      if (reader.stamp !== undefined && due.push(reader) === READERS_IN_A_CHECK) break;
    const checkedAt = Date.now();
    const stamps = await readStamps(
      this.platform,
      due.map(({ id }) => id),
    );
    for (const reader of due) {
      const stamp = stamps.get(reader.id);
      if (stamp !== undefined && stamp !== reader.stamp) await this.#readFollows(reader, stamp);
      reader.checkedAt = checkedAt;
      if (reader.mailboxes.size > 0 && this.#readers.delete(reader.id)) this.#readers.set(reader.id, reader);
    }
  }

  async #keepChecking(): Promise<void> {
    this.#isChecking = true;
    while (this.#readers.size > 0 && !this.platform.db.isClosed) {
      await this.#checkStamps().catch((err: unknown) =>
        this.platform.log.debug({ err }, 'could not check for new follows'),
      );
      await pause(CHECK_EVERY_MS);
    }
    this.#isChecking = false;
  }

  async open(id: bigint): Promise<Mailbox<PostKey>> {
    const reader: Known = this.#readers.get(id) ?? {
      id,
      mailboxes: new Set(),
      authorIds: new Set(),
      checkedAt: Date.now(),
    };
    let counted = 0;
    const mailbox = new Mailbox<PostKey>(() => {
      this.#gauge.dec(counted);
      if (!reader.mailboxes.delete(mailbox) || reader.mailboxes.size > 0) return;
      this.#readers.delete(id);
      this.#byAuthor.remove(reader);
    });
    // The reader is listed before its follows are read, so a follow is either in the answer or announced to it.
    reader.mailboxes.add(mailbox);
    this.#readers.set(id, reader);
    try {
      await (reader.ready ??= readStamp(this.platform, id).then((stamp) => this.#readFollows(reader, stamp)));
    } catch (error) {
      mailbox.close();
      throw error;
    }
    if (!this.#isChecking) void this.#keepChecking();
    if (reader.mailboxes.has(mailbox)) this.#gauge.inc((counted = 1));
    return mailbox;
  }
}

export const listenersOf = oncePer((platform: Platform) => new Listeners(platform));
