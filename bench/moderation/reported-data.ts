// A post with very many reports, and very many cases. As for large spaces, SQL writes the rows that the measured operations
// touch. The first accounts follow one another and have feeds. Each of the next has one post, which has the number of its author.
import { ID_TIME_SHIFT, signToken } from '@fanline/platform';
import { addFollows, addPosts, ranks, TEXT } from '../data.ts';
import { warm, type Scene, type Side } from '../scene.ts';
import type { Site } from '../site.ts';
import { accountId, addAccounts, FEW, FOUNDED_MS, numbers, timeSql } from '../spaces/large-data.ts';

const READERS = 1000;
const POST_ID = BigInt(FOUNDED_MS + 1000) << ID_TIME_SHIFT;

/** The numbers of posts. Those of the open cases and then of the closed ones start at `FIRST_CASE`. */
export const [MUCH_REPORTED, LITTLE_REPORTED, UNREPORTED, FIRST_CASE] = [1000, 1001, 1002, 1003];

export const postOf = (author: number): string => `p${POST_ID}_${accountId(author)}`;

export interface Reported extends Side {
  staff: string;
  /** How many open cases there are from `FIRST_CASE` on, a millisecond apart. */
  cases: number;
}

/** The first `reporters` accounts have reported each of `count` posts. */
function addCases(
  site: Site,
  first: number,
  count: number,
  reporters: number,
  isOpen = true,
): Promise<unknown> {
  const owner = `${accountId(first)} + place`;
  const [key, places] = [
    `${owner}, 'p${POST_ID}_' || (${owner})`,
    `generate_series(0, ${count - 1}) AS place`,
  ];
  return site.sql(`INSERT INTO cases (owner_id, target_id, space_id, is_open, since, round)
      SELECT ${key}, 0, ${isOpen}, ${timeSql(`${first} + place`)}, ${isOpen ? 1 : 2} FROM ${places};
    INSERT INTO reports (owner_id, target_id, reporter_id, created_at, round, reason, digest)
      SELECT ${key}, ${accountId(0)} + n, ${timeSql('n')}, 1, 'spam', 'digest' FROM ${places}, ${numbers(reporters)};
    INSERT INTO report_counts (owner_id, target_id, reason, slot, count) SELECT ${key}, 'spam', 0, ${reporters} FROM ${places};
    INSERT INTO reported_contents (owner_id, target_id, digest, content) SELECT ${key}, 'digest', '{"text":"${TEXT}"}' FROM ${places}`);
}

/** Its tokens are of the accounts with feeds. The accounts from `size.followers` on have reported nothing. */
export async function loadReported({ rig, size }: Scene): Promise<Reported> {
  const [site, cases] = [await rig.site('reported'), size.followers / 10];
  await Promise.all([
    addAccounts(site, size.followers + 10 * size.accounts),
    site.sql(`INSERT INTO posts (author_id, id, text)
      SELECT ${accountId(READERS)} + n, ${POST_ID}, '${TEXT}' FROM ${numbers(FIRST_CASE - READERS + cases + FEW)}`),
    addCases(site, MUCH_REPORTED, 1, size.followers),
    addCases(site, LITTLE_REPORTED, 1, FEW),
    addCases(site, FIRST_CASE, cases, 1),
    addCases(site, FIRST_CASE + cases, FEW, 1, false),
  ]);
  await site.sql('ANALYZE');
  await addFollows(site, READERS);
  await addPosts(site, ranks(READERS));
  const [fanline, tokens] = [await site.fanline(), await site.tokens(ranks(READERS))];
  await site.drain();
  await warm(fanline, tokens);
  return { site, fanline, tokens, cases, staff: await signToken(site.config, 'staff', { admin: true }) };
}
