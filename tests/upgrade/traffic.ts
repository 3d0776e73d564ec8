import { seededRandom } from '../../cli/src/demo/random.ts';
import { Client } from '../support/client.ts';
import { until } from '../support/launch.ts';

const CLIENTS = 4;

/** Clients that use only what release 2 has, behind a load balancer that sends to `servers`. No request is sent twice. */
export class Traffic {
  servers = [];
  failures = [];
  requests = 0;
  slowestWriteMs = 0;
  /** The posts that were acknowledged, with `isDeleted` if their deletion was too. */
  posts = [];
  #random = seededRandom(1);
  #running = Promise.resolve();
  #isStopping = false;

  constructor(accounts) {
    this.accounts = accounts;
  }

  #oneOf(items) {
    return items[Math.floor(this.#random() * items.length)];
  }

  async #send(account, isWrite, request) {
    const startedAt = performance.now();
    const answer = await request(new Client(`${this.#oneOf(this.servers).url}/graphql`, account.headers));
    if (isWrite) this.slowestWriteMs = Math.max(this.slowestWriteMs, performance.now() - startedAt);
    this.requests++;
    return answer;
  }

  async #visit() {
    const me = this.#oneOf(this.accounts);
    const other = this.#oneOf(this.accounts.filter((account) => account !== me));
    const write = (request) => this.#send(me, true, request);
    await this.#send(me, false, (client) => client.feed({ first: 20 }));
    await this.#send(me, false, (client) => client.page(other, 'followers'));
    await write((client) =>
      client.act(this.#oneOf(['follow', 'follow', 'unfollow', 'mute', 'unmute']), other),
    );
    const { inbox } = await this.#send(me, false, (client) =>
      client.ask('{ unreadInboxCount inbox { headCursor edges { cursor } } }'),
    );
    const audience = this.#oneOf(['PUBLIC', 'PUBLIC', 'FOLLOWERS', 'ONLY_ME']);
    const post = await write((client) => client.post(`#upgrade ${this.requests}`, { audience }));
    const target = this.#oneOf(this.posts.filter((it) => !it.isDeleted && it.audience === 'PUBLIC')) ?? post;
    await write((client) => client.reply(this.#oneOf([target, post]), 'a reply'));
    await write((client) => client.mark(this.#oneOf(['react', 'bookmark']), target));
    if (this.#random() < 0.1)
      await write((client) =>
        client.ask(`mutation { markInboxRead(upTo: "${inbox.headCursor}") { unreadInboxCount } }`),
      );
    const isDeleted = this.#random() < 0.2;
    if (isDeleted) await write((client) => client.deletePost(post));
    this.posts.push({ ...post, audience, isDeleted });
    if (this.#random() < 0.1)
      await write((client) => client.update({ displayName: `Name ${this.requests}` }));
  }

  start(...servers) {
    this.servers = servers;
    const clients = Array.from({ length: CLIENTS }, async () => {
      while (!this.#isStopping)
        await this.#visit().catch((error) => this.failures.push(`${error.code}: ${error.message}`));
    });
    this.#running = Promise.all(clients);
  }

  /** Waits until this many more requests have been answered. */
  async goOn(requests = 300) {
    // Each hundred has the whole time limit of `until`.
    for (let left = requests; left > 0; left -= 100) {
      const goal = this.requests + 100;
      await until(() => this.requests >= goal || this.failures.length > 0);
    }
  }

  async stop() {
    this.#isStopping = true;
    await this.#running;
    this.#isStopping = false;
  }
}
