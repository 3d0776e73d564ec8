// The parts of a post that its row has as JSON. Requests share the rows that are in memory, so most are parsed once.
import { notedOnRow } from '@fanline/platform';
import type { ShownRow } from './post.ts';

export interface Attachment {
  mediaId: string;
  type?: string;
  width?: number;
  height?: number;
  alt?: string;
}

export interface Poll {
  options: string[];
  /** As ISO 8601. */
  closesAt: string | null;
  isMultiple: boolean;
}

type WithMedia = Pick<ShownRow, 'mediaIds' | 'attachments'>;
type WithPoll = Pick<ShownRow, 'poll'>;

const parseAttachments = notedOnRow((row: WithMedia) => JSON.parse(String(row.attachments)) as Attachment[]);
const parsePoll = notedOnRow((row: WithPoll) => JSON.parse(String(row.poll)) as Poll);

export const attachmentsOf = (row: WithMedia): Attachment[] =>
  row.attachments === null ? row.mediaIds.map((mediaId) => ({ mediaId })) : parseAttachments(row);

export const pollOf = (row: WithPoll): Poll | null => (row.poll === null ? null : parsePoll(row));

/** When its poll closes, in Unix milliseconds. That is never if it has no poll, or one with no end. */
export function closingMsOf(row: WithPoll): number {
  const closesAt = pollOf(row)?.closesAt;
  return closesAt ? Date.parse(closesAt) : Infinity;
}

/** All that a reader can read in it: the text, the alt texts and the options of the poll. */
export const wordsOf = (row: WithMedia & WithPoll & Pick<ShownRow, 'text'>): string[] => [
  row.text,
  ...attachmentsOf(row).flatMap(({ alt }) => alt ?? []),
  ...(pollOf(row)?.options ?? []),
];
