// What staff read: the ends of a long queue, and a case with very many reports.
import { match } from 'node:assert';
import { encodeCursor } from '@fanline/platform';
import { ACCOUNT, pageOf, requireFullPage } from '../real-page.ts';
import { asking, warmUp, type Scene } from '../scene.ts';
import { FEW, FOUNDED_MS } from '../spaces/large-data.ts';
import { inTurns, type Contender } from '../turns.ts';
import { FIRST_CASE, LITTLE_REPORTED, MUCH_REPORTED, postOf, type Reported } from './reported-data.ts';

const CASE = `{ targetId since content reasons { reason count } decisions { action reason decidedAt }
  latestReports { reason text content reporter ${ACCOUNT} } }`;

export async function queue({ report, size }: Scene, { fanline, staff, cases }: Reported): Promise<void> {
  // One at a time, since calls with the same arguments would share their reads.
  const reading = (field: string): Contender => ({
    atOnce: 1,
    ...asking(fanline, [staff], JSON.stringify({ query: `{ ${field} }` })),
  });
  const paging = (args: string): Contender => reading(`moderationCases(${args}) ${pageOf(`node ${CASE}`)}`);
  const after = (number: number): Contender =>
    paging(`after: "${encodeCursor('open-case', FOUNDED_MS + number, postOf(number))}"`);
  const ofPost = (number: number): Contender =>
    reading(`moderationCase(targetId: "${postOf(number)}") ${CASE}`);
  const pages = {
    first: paging('isOpen: true'),
    last: after(FIRST_CASE + cases - 21),
    ofFew: paging('isOpen: false'),
  };
  const contenders = { ...pages, much: ofPost(MUCH_REPORTED), little: ofPost(LITTLE_REPORTED) };
  for (const page of Object.values(pages)) await requireFullPage(page);
  match(String(await pages.last.operation(0)), /"hasNextPage":false/);
  match(String(await contenders.much.operation(0)), new RegExp(`"count":${size.followers}}`));

  await warmUp(Object.values(contenders), size.samples);
  const { first, last, ofFew, much, little } = await inTurns(contenders, size.seconds / 6, 5);
  const work = `The first page of ${cases.toLocaleString('en')} open cases, beside that of ${FEW} closed ones`;
  report.within(work, 'CPU ms', first.cpuMs, ofFew.cpuMs, 1.5);
  report.within('The same for the last page', 'CPU ms', last.cpuMs, ofFew.cpuMs, 1.5);
  const oneCase = `A case with ${size.followers.toLocaleString('en')} reports, beside one with ${FEW}`;
  report.within(oneCase, 'CPU ms', much.cpuMs, little.cpuMs, 1.5);
}
