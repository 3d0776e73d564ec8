// A post's `mediaIds` say which media it has. Its `attachments` are stored beside them only if one of those has details.
import { isDeepStrictEqual } from 'node:util';
import { badInput, checkCount, checkShape, checkText } from '@fanline/platform';
import { checkMediaId } from '@fanline/users';
import { z } from 'zod';
import { attachmentsOf, type Attachment } from '../hydration/parts.ts';
import type { ShownRow } from '../hydration/post.ts';

const MOST_MEDIA = 10;
const LONGEST_ALT = 1500;

type Media = Pick<ShownRow, 'mediaIds' | 'attachments'>;

export function checkMediaIds(ids: string[]): string[] {
  if (ids.length > MOST_MEDIA) throw badInput('mediaIds', `may hold at most ${MOST_MEDIA} ids`);
  return ids.map((id) => checkMediaId('mediaIds', id));
}

const optional = <Value>(shape: z.ZodType<Value>): z.ZodType<Value | undefined> =>
  shape.nullish().transform((value) => value ?? undefined);

const pixels = z.int32({ error: 'must be a whole number above 0' }).positive();

// A browser's recorder gives a type with parameters, such as audio/webm;codecs=opus.
const MEDIA_TYPE = /^(?=.{3,255}$)[\w.+-]+\/[\w.+-]+( ?;[ -~]+)?$/;

const ATTACHMENTS = z.array(
  z.strictObject({
    mediaId: z.string(),
    type: optional(z.string().regex(MEDIA_TYPE, { error: 'must be a media type, such as image/webp' })),
    width: optional(pixels),
    height: optional(pixels),
    alt: optional(z.string()),
  }),
);

export function checkAttachments(given: unknown): string {
  if (Array.isArray(given)) checkCount('attachments', given, MOST_MEDIA);
  const attachments = checkShape('attachments', ATTACHMENTS, given);
  for (const { mediaId, alt = '' } of attachments) {
    checkMediaId('attachments', mediaId);
    checkText('attachments.alt', alt, LONGEST_ALT);
  }
  return JSON.stringify(attachments);
}

const detailedIn = (attachments: string | null): string[] =>
  attachmentsOf({ attachments, mediaIds: [] })
    .filter((each) => Object.keys(each).length > 1)
    .map((each) => JSON.stringify(each));

export const addsNoDetails = (after: string | null, before: string | null): boolean =>
  detailedIn(after).every((each) => detailedIn(before).includes(each));

const idsOf = (attachments: Attachment[]): string[] => attachments.map(({ mediaId }) => mediaId);

/** Makes the two fields agree, once either has been given. Ids that are given alone keep the details that they had. */
export function alignMedia(post: Media, hasNewAttachments: boolean): Media {
  const known = attachmentsOf({ ...post });
  const all: Attachment[] =
    hasNewAttachments || isDeepStrictEqual(post.mediaIds, idsOf(known))
      ? known
      : post.mediaIds.map((mediaId) => known.find((each) => each.mediaId === mediaId) ?? { mediaId });
  const attachments = JSON.stringify(all);
  return {
    mediaIds: idsOf(all),
    attachments: detailedIn(attachments).length > 0 ? attachments : null,
  };
}

/** `alignMedia` in SQL, for stored attachments and a list of ids that is given alone. */
export const keptAttachmentsSql = (attachments: string, ids: string): string => `(
  SELECT '[' || string_agg(coalesce(known, '{"mediaId":' || to_json(media_id)::text || '}'), ',' ORDER BY place) || ']'
  FROM (SELECT media_id, place, (SELECT item::text FROM json_array_elements(${attachments}::json) AS item
      WHERE item ->> 'mediaId' = media_id AND item::jsonb - 'mediaId' <> '{}' LIMIT 1) AS known
    FROM unnest(${ids}) WITH ORDINALITY AS listed (media_id, place)) AS aligned HAVING count(known) > 0)`;
