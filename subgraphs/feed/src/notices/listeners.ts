import { backgroundContext, Mailbox, oncePer, pause, type Platform } from '@fanline/platform';
import { tagRoute, type PostKey } from '@fanline/posts';
import { followedIds } from '@fanline/users';
import { Gauge } from 'prom-client';
import { loadRoutes } from '../routes/routes.ts';
import { onAnnounced } from '../timelines/announce.ts';
import { loadReaderCounts, loadStamp } from '../timelines/stamp.ts';
import { ReadersByRoute, tellOfGap, type Reader } from './readers.ts';

const CHECK_EVERY_MS = 1000;
const READERS_IN_A_CHECK = 1000;

interface Known extends Reader {
  /** Settles once its follows have first been read. */
  ready?: Promise<void>;
  /** Its stamp before its follows were last read, and the last time at which that was found to be current. */
  stamp?: string;
  checkedAt: number;
}

/** For each reader, a text that changes with each new route. */
function readRouteStamps(platform: Platform, readerIds: bigint[]): Promise<string[]> {
  const context = backgroundContext(platform, 'stamps');
  const read = async (id: bigint): Promise<string> =>
    `${await loadStamp(context, id)}:${(await loadReaderCounts(context, id)).routeChanges}`;
  return Promise.all(readerIds.map(read));
}

/**
 * The listeners in this process, filed under the authors, spaces and tags that their accounts follow. Workers announce each new follow, and a
 * check of the stamps finds the follows that nobody announces.
 */
class Listeners {
  /** The one that was checked longest ago is first. */
  readonly #readers = new Map<bigint, Known>();
  readonly #byRoute = new ReadersByRoute();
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
      for (const { readerId, route, sinceMs } of follows) {
        const reader = this.#readers.get(readerId);
        if (reader) this.#byRoute.add(reader, [route], sinceMs);
      }
      this.#byRoute.deliver(posts);
    });
  }

  async #readFollows(reader: Known, stamp?: string): Promise<void> {
    const [authorIds, { spaceIds, tags }] = await Promise.all([
      followedIds(this.platform, reader.id),
      loadRoutes(backgroundContext(this.platform, 'routes'), reader.id),
    ]);
    this.#byRoute.add(
      reader,
      [reader.id, ...authorIds, ...spaceIds, ...tags.map(tagRoute)],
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
    const stamps = await readRouteStamps(
      this.platform,
      due.map(({ id }) => id),
    );
    for (const [at, reader] of due.entries()) {
      if (stamps[at] !== reader.stamp) await this.#readFollows(reader, stamps[at]);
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
      routes: new Set(),
      checkedAt: Date.now(),
    };
    let counted = 0;
    const mailbox = new Mailbox<PostKey>(() => {
      this.#gauge.dec(counted);
      if (!reader.mailboxes.delete(mailbox) || reader.mailboxes.size > 0) return;
      this.#readers.delete(id);
      this.#byRoute.remove(reader);
    });
    // The reader is listed before its follows are read, so a follow is either in the answer or announced to it.
    reader.mailboxes.add(mailbox);
    this.#readers.set(id, reader);
    try {
      await (reader.ready ??= readRouteStamps(this.platform, [id]).then(([stamp]) =>
        this.#readFollows(reader, stamp),
      ));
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
