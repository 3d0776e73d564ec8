import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, expect } from 'vitest';
import { SECRET } from './activity.ts';

export const MODERATION = 'moderation { state labels reason message until canAppeal }';

export const moderationOf = async (client, target) => (await client.viewNode(target, MODERATION))?.moderation;

export const CASE = `targetId isOpen target { id } content appeal reasons { reason count }
  latestReports { reason text reporter { handle } content } decisions { action reason message labels by appeal }`;

/** A whole queue. `args` are those of `moderationCases`. */
export const casesOf = async (client, args = '', fields = CASE) =>
  (await client.edges(`moderationCases LIST(${args})`, `node { ${fields} }`)).map(({ node }) => node);

export const caseOf = async (staff, target, fields = CASE) =>
  (await staff.ask(`query ($id: ID!) { moderationCase(targetId: $id) { ${fields} } }`, { id: target.id }))
    .moderationCase;

export const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

/** Brings the end of a decision forward, and waits until a worker has ended it. */
export async function endNow(app, target, action) {
  const isTimed = 'target_id = $1 AND action = $2 AND in_force AND until IS NOT NULL';
  await app.sql(`UPDATE decisions SET until = now() WHERE ${isTimed}`, target.id, action);
  await expect.poll(() => app.sql(`SELECT FROM decisions WHERE ${isTimed}`, target.id, action)).toEqual([]);
}

/** It holds what has the word HOLD, refuses what has REFUSE, and labels what has LABEL. */
export function verdictByWords({ input }) {
  const words = JSON.stringify(input);
  const verdict = words.includes('REFUSE') ? 'refuse' : words.includes('HOLD') ? 'hold' : 'allow';
  return { verdict, labels: words.includes('LABEL') ? ['checked'] : [] };
}

/**
 * A backend for CHECK_URL, which answers 401 to a wrong signature. A test may replace `answer`. That gets the question and the
 * response, and gives the verdict, or nothing if it has answered by itself.
 */
export class Check {
  asked = [];
  answer = verdictByWords;
  #server = createServer((request, response) => void this.#take(request, response));

  async #take(request, response) {
    let question;
    try {
      question = new Webhook(SECRET).verify(await textOf(request), request.headers);
    } catch {
      return response.writeHead(401).end();
    }
    this.asked.push(question);
    const verdict = await Promise.resolve(this.answer(question, response));
    return verdict === undefined || response.end(JSON.stringify(verdict));
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.settings = {
      CHECK_URL: `http://127.0.0.1:${this.#server.address().port}/check`,
      WEBHOOK_SECRET: SECRET,
    };
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}

/** The settings for a check that serves the tests of a file, and that a busy machine cannot make late. */
export async function useCheck() {
  const check = await new Check().start();
  afterAll(() => check.stop());
  return { ...check.settings, CHECK_TIMEOUT_MS: '20000' };
}
