import type { WebSocket } from 'ws';
import { ranks } from './data.ts';
import { listen } from './listen.ts';
import { keepBusy, send } from './load.ts';
import type { Rig } from './rig.ts';
import { pick, warm } from './scene.ts';
import type { Server } from './site.ts';

export const AUTHORS = 50;
// A post's text is this word and the post's number, so a listener finds the number without parsing the notice.
const WORD = 'Announcement ';
const MARKER = Buffer.from(WORD);
const DIGITS = 8;

export interface Delivery {
  /** For each listener that has the notice, how long after the post was due it came. */
  delaysMs: number[];
  /** Resolves once every listener has the notice. */
  whole: Promise<void>;
}

interface PostOnItsWay {
  dueAt: number;
  delaysMs: number[];
  /** By listener, so that a notice which comes twice cannot stand in for one that is lost. */
  hasCome: Uint8Array;
  finish(): void;
}

/** Listeners who all follow the same authors, on a site and a server of their own. */
export class Crowd {
  readonly #sockets: WebSocket[] = [];
  readonly #onTheirWay = new Map<number, PostOnItsWay>();
  #posts = 0;

  private constructor(
    readonly server: Server,
    private readonly authors: string[],
  ) {}

  /** With another checkout, that one serves the crowd. */
  static async gather(rig: Rig, listeners: number, checkout?: string): Promise<Crowd> {
    const site = await rig.site(checkout ? 'crowd_earlier' : 'crowd', checkout);
    const [authors, fans] = [ranks(AUTHORS), ranks(listeners, AUTHORS)];
    await site.import({
      follows: fans.flatMap((follower) => authors.map((followee) => ({ follower, followee }))),
    });
    await site.sql('VACUUM ANALYZE');
    const crowd = new Crowd(await site.fanline(), await site.tokens(authors));
    const tokens = await site.tokens(fans);
    await warm(crowd.server, tokens);
    const join = async (index: number): Promise<void> => {
      crowd.#sockets.push(
        await listen(crowd.server.port, String(tokens[index]), (data) => crowd.#take(index, data)),
      );
    };
    await keepBusy(join, (index) => index < listeners);
    return crowd;
  }

  #take(listener: number, data: Buffer): void {
    const start = data.indexOf(MARKER) + MARKER.length;
    const number = Number(data.toString('latin1', start, start + DIGITS));
    const post = this.#onTheirWay.get(number);
    if (!post || post.hasCome[listener]) return;
    post.hasCome[listener] = 1;
    if (post.delaysMs.push(performance.now() - post.dueAt) < post.hasCome.length) return;
    this.#onTheirWay.delete(number);
    post.finish();
  }

  /** The next author posts. */
  async post(dueAt: number = performance.now()): Promise<Delivery> {
    const number = ++this.#posts;
    const delaysMs: number[] = [];
    const whole = new Promise<void>((finish) =>
      this.#onTheirWay.set(number, {
        dueAt,
        delaysMs,
        hasCome: new Uint8Array(this.#sockets.length),
        finish,
      }),
    );
    const body = JSON.stringify({
      query: 'mutation ($text: String!) { createPost(input: { text: $text }) { post { id } } }',
      variables: { text: WORD + String(number).padStart(DIGITS, '0') },
    });
    await send(this.server.port, pick(this.authors, number), body);
    return { delaysMs, whole };
  }

  /** How many sockets the server has closed. */
  get closed(): number {
    return this.#sockets.filter((socket) => socket.readyState !== socket.OPEN).length;
  }

  /** Ends the server too, and with it any backlog of notices. */
  async disperse(): Promise<void> {
    await this.server.stop();
    for (const socket of this.#sockets) socket.terminate();
  }
}
