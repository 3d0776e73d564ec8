// On a quiet server a write pays alone for each statement that it causes.
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({ OUTBOX_RETRY_MS: '30000' });

test.runIf(CAN_COUNT_STATEMENTS)(
  'a worker takes up the events that it emits without reading them back',
  async () => {
    const [author, fan] = await app.signUpAll('author', 'fan');
    await app.drain();
    const sent = await statementsOf(() => fan.follow(author).then(() => app.drain()), {
      withBackground: true,
    });
    expect(await app.sql('SELECT FROM inbox_items WHERE ring <> 0')).toHaveLength(1);
    // The gateway has no worker of its own, and the third event may come while the worker is still at the second.
    expect(sent.filter(({ name }) => name === 'read-outbox').length).toBeLessThan(3);
  },
);
