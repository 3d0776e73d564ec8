// The posts in outbox.json, which is in the archive that Mastodon gives a person who asks for their data.
import { compile } from 'html-to-text';
import { valueAt, type JsonObject } from '../cells.ts';
import type { ImportOptions } from '../options.ts';
import type { Converted } from './json-rows.ts';

export const ORPHANS_SKIPPED = 'replies to missing posts skipped';

const EVERYONE = new Set<unknown>(['https://www.w3.org/ns/activitystreams#Public', 'as:Public', 'Public']);

const toPlainText = compile({
  wordwrap: false,
  // Mastodon shows spaces as they were typed.
  whitespaceCharacters: '\r\n',
  limits: { maxDepth: 100 },
  formatters: {
    // The HTML has only `@wren`, which here could name somebody else.
    mention(link, walk, builder) {
      const href = String(valueAt(link, 'attribs.href'));
      builder.pushWordTransform((word) => word.replace(/(?<=.)@.*/, ''));
      walk(link.children, builder);
      builder.popWordTransform();
      builder.addInline(`@${URL.parse(href)?.hostname ?? 'unknown'}`);
    },
  },
  selectors: [
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true, linkBrackets: ['(', ')'] } },
    { selector: 'a.hashtag', format: 'inline' },
    { selector: 'a.u-url.mention', format: 'mention' },
    { selector: 'p', options: { leadingLineBreaks: 2, trailingLineBreaks: 2 } },
  ],
});

const listAt = (item: JsonObject, path: string): unknown[] => [valueAt(item, path) ?? []].flat();

function textAt(item: unknown, path: string): string {
  const value = valueAt(item, path);
  return typeof value === 'string' ? value : '';
}

function visibilityOf(item: JsonObject): 'public' | 'unlisted' | 'followers' | 'direct' {
  const [to, cc] = [listAt(item, 'to'), listAt(item, 'cc')];
  if (to.some((address) => EVERYONE.has(address))) return 'public';
  if (cc.some((address) => EVERYONE.has(address))) return 'unlisted';
  return to.includes(`${textAt(item, 'actor')}/followers`) ? 'followers' : 'direct';
}

/** Fanline has no field for a content warning, and the archive has no votes for a poll. So both become part of the text. */
function textOf(item: JsonObject): string {
  const warning = textAt(item, 'object.summary');
  const choices = [...listAt(item, 'object.oneOf'), ...listAt(item, 'object.anyOf')];
  return [
    warning && `CW: ${warning}`,
    toPlainText(textAt(item, 'object.content')),
    choices.map((choice) => `- ${textAt(choice, 'name')}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The number at the end of a post's address. The whole address may be too long for an id. */
const idOf = (address: string): string | undefined => address.split('/').at(-1);

/** Makes the converter for one outbox. Mastodon writes the oldest post first, so a reply comes after its parent. */
export function outboxConverter(flags: ImportOptions): (item: JsonObject) => Converted {
  /** The addresses of the posts so far. */
  const imported = new Set<string>();
  return (item) => {
    if (item.type === 'Announce') return { row: item, skipped: 'boosts skipped' };
    if (item.type !== 'Create') return { row: item, fault: 'is neither a post nor a boost' };
    const visibility = visibilityOf(item);
    if (visibility === 'direct') return { row: item, skipped: 'direct messages skipped' };
    const text = textOf(item);
    if (text === '') return { row: item, skipped: 'with no text skipped' };

    const [address, parent] = [textAt(item, 'object.id'), textAt(item, 'object.inReplyTo')];
    const isReply = imported.has(parent);
    const audience = visibility === 'public' ? 'public' : 'followers';
    const row = {
      client_id: idOf(address),
      created_at: item.published,
      edited_at: valueAt(item, 'object.updated') ?? null,
      text,
      audience: isReply ? null : audience,
      // A reply for followers stays so in a public thread.
      thread_audience: isReply && audience === 'followers' ? audience : null,
      reply_to: isReply ? idOf(parent) : null,
      reply_to_author: isReply ? flags.as : null,
    };
    if (parent !== '' && !isReply && !flags.keepOrphans) {
      // An earlier import may have kept it, and a sync that skipped it would delete it for good.
      const fault =
        'answers a post that is not in the file; to keep it as a post of its own, pass --keep-orphans';
      return flags.sync ? { row: { ...row, reply_to: parent }, fault } : { row, skipped: ORPHANS_SKIPPED };
    }
    imported.add(address);
    return { row };
  };
}
