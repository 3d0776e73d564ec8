import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({}, { workers: false });

test.runIf(CAN_COUNT_STATEMENTS)(
  'any own reads of one turn are one statement, and few statements serve for all of them',
  async () => {
    // A copy of the module, whose made-up parts no other test meets.
    const { defineOwnRead } = await import('../../platform/src/postgres/own-reads.ts?copy');
    const reads = Array.from({ length: 7 }, (_, part) =>
      defineOwnRead({
        name: `part-${part}`,
        types: { id: 'bigint' },
        text: `SELECT nullif(:id + ${part}, 3)`,
      }),
    );
    const { db } = app.platform;
    await db.query({ text: 'SELECT' });
    async function nameFor(set) {
      const calls = [...reads.keys()]
        .filter((part) => set & (1 << part))
        .flatMap((part) => [
          [part, 1],
          [part, 100],
        ]);
      const sent = await statementsOf(async () =>
        expect(await Promise.all(calls.map(([part, id]) => reads[part](db, { id })))).toEqual(
          calls.map(([part, id]) => (id + part === 3 ? null : id + part)),
        ),
      );
      expect(sent).toHaveLength(1);
      return sent[0].name;
    }
    const names = new Set();
    for (let set = 1; set < 2 ** reads.length; set++) names.add(await nameFor(set));
    expect(names.size).toBe(33);

    // Sets that come late get statements of their own once they are common, until the room is full.
    for (let set = 64; set < 104; set++) {
      const some = reads.filter((_read, part) => set & (1 << part));
      for (let use = 0; use < 100; use++) await Promise.all(some.map((read) => read(db, { id: 1 })));
      names.add(await nameFor(set));
    }
    expect(names).toContain('own-reads-64');
    expect(names.size).toBe(64);
  },
);
