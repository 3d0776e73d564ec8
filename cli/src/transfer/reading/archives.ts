// The files that Twitter, Instagram and Mastodon give a person who asks for their data. Each is one account's list.
import { basename } from 'node:path';
import { UsageError } from '@fanline/platform';
import { isObject, valueAt, type JsonObject } from '../cells.ts';
import type { ImportOptions } from '../options.ts';
import type { Converted } from './json-rows.ts';
import { outboxConverter } from './mastodon.ts';
import { TWITTER_PREFIX } from './twitter-parts.ts';

interface List {
  /** Matches the name that the archive gives the list. */
  name: RegExp;
  kind: string;
  /** The rows name those who follow the account, and not those whom it follows. */
  isIncoming?: boolean;
  state?: 'requested';
  /** For a list that is not of accounts. */
  convert?: (item: JsonObject) => Converted;
}

const ESCAPES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

/** Each edit is a tweet of its own, and lists the ids of all versions, oldest first. */
function isEditedAway(tweet: JsonObject): boolean {
  const versions =
    valueAt(tweet, 'edit_info.initial.editTweetIds') ??
    valueAt(tweet, 'edit_info.edit.editControlInitial.editTweetIds');
  return Array.isArray(versions) && versions.slice(0, -1).includes(tweet.id_str);
}

function fromTweet(item: JsonObject): Converted {
  const tweet = isObject(item.tweet) ? item.tweet : item;
  const text = typeof tweet.full_text === 'string' ? tweet.full_text : '';
  const row = {
    client_id: tweet.id_str,
    created_at: tweet.created_at,
    text: text.replaceAll(/&(amp|lt|gt);/g, (escape) => ESCAPES[escape] ?? escape),
    reply_to: tweet.in_reply_to_status_id_str ?? null,
  };
  if (isEditedAway(tweet)) return { row, skipped: 'earlier versions skipped' };
  // This audience keeps the row a bad one in a file of rejected rows, until someone has mended it.
  const unsure = { ...row, audience: 'unknown' };
  if (/^RT @\w+: /.test(text))
    return { row: unsure, fault: 'is a retweet, and the archive does not say of which post' };
  return tweet.scopes ? { row: unsure, fault: 'was not shown to all followers' } : { row };
}

const TWITTER: List[] = [
  { name: /^following$/, kind: 'follows' },
  { name: /^follower$/, kind: 'follows', isIncoming: true },
  { name: /^block$/, kind: 'blocks' },
  { name: /^mute$/, kind: 'mutes' },
  { name: /^tweets?$/, kind: 'posts', convert: fromTweet },
  {
    name: /^like$/,
    kind: 'reactions',
    convert: (item) => ({ row: { post: valueAt(item, 'like.tweetId') } }),
  },
];

// A list is named by the key around it or, if the file is a bare array, by the file's name.
const INSTAGRAM: List[] = [
  { name: /^following$/, kind: 'follows' },
  { name: /^followers(_\d+)?$/, kind: 'follows', isIncoming: true },
  { name: /^(follow_requests_sent|pending_follow_requests)$/, kind: 'follows', state: 'requested' },
  { name: /^follow_requests_(you.ve_)?received$/, kind: 'follows', isIncoming: true, state: 'requested' },
  { name: /^blocked_(users|profiles|accounts)$/, kind: 'blocks' },
  { name: /^close_friends$/, kind: 'close_friends' },
];

/** The account that an item of any list of accounts names, and since when. */
function accountIn(item: JsonObject): { name: unknown; time: unknown } {
  const labelled = Array.isArray(item.label_values) ? (item.label_values as unknown[]) : [];
  const username = labelled.find((field) => valueAt(field, 'label') === 'Username');
  const names = [
    valueAt(Object.values(item)[0], 'accountId'),
    valueAt(item, 'string_list_data.0.value'),
    valueAt(username, 'value'),
    item.title,
  ];
  return { name: names.find(Boolean), time: valueAt(item, 'string_list_data.0.timestamp') ?? item.timestamp };
}

export interface Archive {
  /** How many characters stand before the JSON. */
  prefixLength: number;
  /** For the first part of a list of Twitter's, the list's name. */
  firstPartOf?: string;
  /** The key around the rows. */
  key?: string;
  isIncoming: boolean;
  convert: (item: JsonObject) => Converted[];
}

type Wanted = ImportOptions & { kind: string };

function openList(lists: List[], name: string, { kind, as, sync }: Wanted): Omit<Archive, 'prefixLength'> {
  const list = lists.find((candidate) => candidate.name.test(name));
  const what = `is the list "${name}" of ${lists === TWITTER ? 'a Twitter' : 'an Instagram'} archive`;
  if (!list)
    throw new UsageError(`${what}, which Fanline does not import; keep the file's name from the archive`);
  if (list.kind !== kind) throw new UsageError(`${what}; import it as ${list.kind}`);
  if (as === undefined) throw new UsageError(`${what}; name its owner with --as`);
  const { isIncoming = false, state } = list;
  if (sync && (isIncoming || state))
    throw new UsageError(`${what}, which is not all that its owner follows; leave out --sync`);
  const ofAccount = (item: JsonObject): Converted => {
    const { name: other, time } = accountIn(item);
    const pair = isIncoming ? { source: other, target: as } : { target: other };
    return { row: { ...pair, created_at: time, ...(state && { state }) } };
  };
  return { isIncoming, convert: (item) => [list.convert?.(item) ?? ofAccount(item)] };
}

function openOutbox(start: string, wanted: Wanted): Archive {
  const [, other] = /"id"\s*:\s*"(likes|bookmarks)\.json"/.exec(start) ?? [];
  if (other) throw new UsageError(`is the ${other} of a Mastodon archive, which Fanline does not import`);
  const what = 'is the outbox of a Mastodon archive';
  if (wanted.kind !== 'posts') throw new UsageError(`${what}; import it as posts`);
  if ((wanted.rows ?? wanted.columns) !== undefined)
    throw new UsageError(`${what}, and its audiences would be lost; leave out --rows and --columns`);
  if (wanted.as === undefined) throw new UsageError(`${what}; name its owner with --as`);
  const convert = outboxConverter(wanted);
  return { prefixLength: 0, key: 'orderedItems', isIncoming: false, convert: (item) => [convert(item)] };
}

/** Null if the file's start is that of no archive. */
export function findArchive(start: string, path: string, wanted: Wanted): Archive | null {
  if (/^\s*\{/.test(start) && /"OrderedCollection"/.test(start) && /"orderedItems"\s*:\s*\[/.test(start))
    return openOutbox(start, wanted);
  if (wanted.columns !== undefined) return null;
  const [prefix, ofTwitter, part] = TWITTER_PREFIX.exec(start) ?? [];
  if (wanted.sync && Number(part) > 0)
    throw new UsageError('is one part of a longer list; sync the first part, which reads the others too');
  if (prefix && ofTwitter) {
    const firstPartOf = part === '0' ? ofTwitter : undefined;
    return { ...openList(TWITTER, ofTwitter, wanted), prefixLength: prefix.length, firstPartOf };
  }
  const [, key, ofInstagram] = /^\s*\{\s*"(relationships_(\w+))"\s*:\s*\[/.exec(start) ?? [];
  if (!key && !/^\s*[[{][^]{0,300}"(string_list_data|label_values)"\s*:/.test(start)) return null;
  const name = ofInstagram ?? String(basename(path).split('.')[0]);
  return { ...openList(INSTAGRAM, name, wanted), prefixLength: 0, key };
}
