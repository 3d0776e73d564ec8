// `plans.test.ts` cannot see into a function, and a search reads its index in one.
import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const SCANS = `SELECT array_agg(pg_stat_get_xact_numscans(name::regclass)::int) AS scans
  FROM unnest('{post_terms,post_terms_pkey,post_terms_by_term}'::text[]) AS name`;
const STATISTICS = [
  'ANALYZE post_terms',
  `UPDATE pg_class SET reltuples = 0, relpages = 1000 WHERE relname LIKE 'post_terms%'`,
];

test.runIf(CAN_COUNT_STATEMENTS)(
  'whatever the statistics say, a search reads only the index of terms',
  async () => {
    const app = await startApp();
    await (await app.signUp()).post('hello');
    await app.drain();
    const sent = await statementsOf(() => app.signedOut.entries('searchPosts LIST(text: "hello")'));
    const { text, values } = sent.find(({ name }) => name === 'search-window');
    for (const change of STATISTICS) {
      await app.sql(change);
      await app.platform.db.transaction(async (tx) => {
        await tx.query({ text: 'DISCARD PLANS' });
        const [{ scans: before }] = await tx.query({ text: SCANS });
        expect(await tx.query({ text }, ...values)).toHaveLength(1);
        const [{ scans }] = await tx.query({ text: SCANS });
        expect(scans.map((count, at) => count - before[at])).toEqual([0, 0, 1]);
      });
    }
  },
);
