// What a push message may say of a notification. It passes the inbox's own rules, so it says no more than its owner sees now.
import { perRequestByKey, type Context } from '@fanline/platform';
import { labelsOf, type VisiblePost } from '@fanline/posts';
import { loadAccount, type Account } from '@fanline/users';
import type { InboxMessage } from '../generated/resolvers.ts';
import { countActors, isInGroup } from './actors.ts';
import { toItems, type Item } from './items.ts';
import { publicItemId } from './key.ts';
import { isPushed } from './preferences.ts';
import { loadInbox } from './read-marks.ts';
import { MOST_ACTORS } from './read.ts';
import { readOne } from './rows.ts';
import { findActors } from './rules.ts';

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

/** A grouped item has only its latest actors at hand, and can outlast the action of this one. */
async function findActor(context: Context, { topic, actors }: Item, id: bigint): Promise<Account | null> {
  const atHand = actors.accounts.find((account) => account.id === id);
  if (atHand || !topic.type.group) return atHand ?? null;
  const [[account = null], isActor] = await Promise.all([
    findActors(context, topic.ownerId, [id], [topic]),
    isInGroup(context, topic, id),
  ]);
  return isActor ? account : null;
}

export interface Push {
  push: boolean;
  message: InboxMessage | null;
}

export const NO_PUSH: Push = { push: false, message: null };

/** Calls in one turn of the event loop share their reads, whichever inboxes they are for. */
export async function findPush(
  context: Context,
  ownerId: bigint,
  key: string,
  actorId: bigint | null,
): Promise<Push> {
  const item = await findItem(context, ownerId, key);
  if (!item) return NO_PUSH;
  const [actor, actorCount] = await Promise.all([
    actorId === null ? null : findActor(context, item, actorId),
    countActors(context, item.actors),
  ]);
  if (actorId !== null && !actor) return NO_PUSH;
  const message = {
    itemId: publicItemId(ownerId, key),
    kind: null,
    data: null,
    actorName: actor && (actor.displayName || actor.handle),
    actorCount,
    spaceName: item.topic.access?.space.name ?? null,
    ...wordsOf(context, item.post),
  };
  return { push: await isPushed(context, ownerId, item.topic), message };
}
