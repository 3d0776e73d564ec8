// What a push message may say of a notification. It passes the inbox's own rules, so it says no more than its owner sees now.
import { perRequestByKey, type Context } from '@fanline/platform';
import { labelsOf, type VisiblePost } from '@fanline/posts';
import { loadAccount, type Account } from '@fanline/users';
import type { InboxMessage } from '../generated/resolvers.ts';
import { countActors, isInGroup } from './actors.ts';
import { findAppAction } from './app/read.ts';
import type { Item } from './item.ts';
import { toItems } from './items.ts';
import { publicItemId } from './key.ts';
import { isPushed } from './preferences.ts';
import { loadInbox } from './read-marks.ts';
import { MOST_ACTORS } from './read.ts';
import { readOne } from './rows.ts';
import { findActors } from './rules.ts';
import { kindOf } from './topic.ts';
import { APP } from './types.ts';

/** One grapheme can be of any length, so the start of a text has both limits. The second is in UTF-16 code units. */
const [MOST_GRAPHEMES, MOST_UNITS] = [100, 400];

const graphemes = new Intl.Segmenter();

export function startOf(text: string): string {
  if (text.length <= MOST_GRAPHEMES) return text;
  let count = 0;
  // Two more units hold the next code point, which tells whether a grapheme ends at the limit.
  for (const { index, segment } of graphemes.segment(text.slice(0, MOST_UNITS + 2)))
    if (++count > MOST_GRAPHEMES || index + segment.length > MOST_UNITS)
      return `${text.slice(0, index).trimEnd()}…`;
  return text;
}

const startOnce = perRequestByKey<string, string>();

/** An app covers a post that has a label, such as `spoiler`, and a lock screen cannot. */
function wordsOf(context: Context, post: VisiblePost | null): Pick<InboxMessage, 'text' | 'labels'> {
  const labels = post ? labelsOf(post) : [];
  const text = post && labels.length === 0 ? startOnce(context, post.text, () => startOf(post.text)) : null;
  return { text, labels };
}

const itemOnce = perRequestByKey<string, Promise<Item | undefined>>();

const findItem = (context: Context, ownerId: bigint, key: string): Promise<Item | undefined> =>
  itemOnce(context, publicItemId(ownerId, key), async () => {
    const [owner, inbox, rows] = await Promise.all([
      loadAccount(context, ownerId),
      loadInbox(context, ownerId),
      readOne(context.platform, ownerId, key),
    ]);
    return owner?.deleted === false ? (await toItems(context, inbox, rows, MOST_ACTORS)).items[0] : undefined;
  });

/** What one notification is about. */
interface Action extends Pick<Item, 'topic' | 'data'> {
  actor: Account | null;
}

export interface Notified {
  ownerId: bigint;
  key: string;
  actorId: bigint | null;
  /** The notification's number in its inbox. */
  number: bigint;
}

/** A grouped item has only its latest actions at hand, and can outlast this one. */
async function findAction(
  context: Context,
  item: Item,
  { actorId, number }: Notified,
): Promise<Action | null> {
  const { topic, data, actors } = item;
  if (topic.type === APP && topic.day !== undefined) return findAppAction(context, item, number);
  const atHand = actors.accounts.find(({ id }) => id === actorId);
  if (atHand || actorId === null) return { topic, data, actor: atHand ?? null };
  const [[actor], isActor] = await Promise.all([
    findActors(context, topic.ownerId, [actorId], [topic]),
    isInGroup(context, topic, actorId),
  ]);
  return actor && isActor ? { topic, data, actor } : null;
}

export interface Push {
  push: boolean;
  message: InboxMessage | null;
}

export const NO_PUSH: Push = { push: false, message: null };

/** Calls in one turn of the event loop share their reads, whichever inboxes they are for. */
export async function findPush(context: Context, notified: Notified): Promise<Push> {
  const { ownerId, key } = notified;
  const item = await findItem(context, ownerId, key);
  const action = item && (await findAction(context, item, notified));
  if (!item || !action) return NO_PUSH;
  const { topic, data, actor } = action;
  const message = {
    itemId: publicItemId(ownerId, key),
    kind: kindOf(topic),
    data: data === null ? null : (JSON.parse(data) as InboxMessage['data']),
    actorName: actor && (actor.displayName || actor.handle),
    actorCount: await countActors(context, item.actors),
    spaceName: topic.access?.space.name ?? null,
    ...wordsOf(context, topic.post),
  };
  return { push: await isPushed(context, ownerId, topic), message };
}
