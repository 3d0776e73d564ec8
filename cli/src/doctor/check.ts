import type { Runtime } from '@fanline/platform';
import { askCheck } from '@fanline/users';
import { faultFrom, ok, type Finding } from './finding.ts';

const input = {
  text: 'A question from fanline doctor. Nothing is stored.',
  mediaIds: [],
  kind: 'post',
  data: null,
  audience: 'PUBLIC',
  replyPolicy: 'EVERYONE',
  isQuotable: true,
  labels: [],
  replyToId: null,
  quoteId: null,
  spaceIds: [],
};

/** Any verdict will do. */
export async function checkCheckUrl({ config }: Runtime): Promise<Finding[]> {
  if (!config.CHECK_URL) return [];
  const since = performance.now();
  const answer = await askCheck(config, { type: 'post', subject: 'fanline-doctor', id: null, input });
  if (typeof answer !== 'string')
    return [ok(`CHECK_URL answers "${answer.verdict}" in ${Math.ceil(performance.now() - since)} ms`)];
  const error = new Error(`CHECK_URL gives no verdict, so no user can post: ${answer}`);
  return [faultFrom(error, [[/HTTP 40[13]/, 'give the check the same WEBHOOK_SECRET']])];
}
