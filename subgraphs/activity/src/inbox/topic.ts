// What describes a type of inbox item, and what an item is about.
import { badInput } from '@fanline/platform';
import type { Association, Config, Context, Event, EventKind, Payload, Traced } from '@fanline/platform';
import type { PostKey, VisiblePost } from '@fanline/posts';
import type { Access } from '@fanline/users';

/** What an inbox item is about. An inbox has one item for each topic. */
export interface Topic {
  type: ItemType;
  /** The author of its post. With no post, the one actor, or else the inbox's owner. */
  accountId: bigint;
  postId?: bigint;
  /** Set for a grouped item, which has the actors of this day. */
  day?: number;
  /** Whatever else tells two items of its type apart, such as another id. It may hold letters, digits, dots, - and _. */
  detail?: string;
  /** The space of one action of an APP item. It is no part of the key. */
  spaceId?: bigint;
  /** The time of its latest activity, where that is known. */
  at?: Date;
}

/** A topic in one account's inbox, with its post and its space if it has those. */
export interface OpenTopic extends Topic {
  ownerId: bigint;
  post: VisiblePost | null;
  access: Access | null;
}

/** Something that has happened, for the inbox of `ownerId`. */
export interface Action extends Topic, Traced {
  ownerId: bigint;
  /** Null if the item names nobody. */
  actorId: bigint | null;
  at: Date;
  /** It is stored, and does not notify. */
  isQuiet?: boolean;
}

export type UntypedAction = Omit<Action, 'type'>;

/** Some of an event's actions. Unless `next` is null, the event comes again with that as its position. */
export interface Portion {
  actions: UntypedAction[];
  next: string | null;
}

interface Source<Data extends Payload = Payload> {
  kind: EventKind<Data>;
  /** An event that can have any number of actions gives them in portions of up to `limit`. A batch of events shares the context. */
  read(event: Event<Data>, context: Context, limit: number): UntypedAction[] | Promise<Portion>;
}

export const on = <Data extends Payload>(kind: EventKind<Data>, read: Source<Data>['read']): Source => ({
  kind,
  read,
});

/** A grouped item stores no actors. They are one day's links in an association's index, so an undone action leaves by itself. */
interface Group {
  association: Association;
  targets(topic: Topic, config: Config): string[];
  /** With several targets: by how many their links outnumber their actors. */
  countRepeats?(context: Context, topic: Topic): Promise<number>;
}

export interface Description {
  /** The events from which its actions are read. */
  from: Source[];
  /**
   * A further condition for the item to show. The inbox itself checks that its post, its space and its actors are visible. Only a
   * change that `stretches.ts` lists may turn it from false to true.
   */
  holds?(context: Context, topic: OpenTopic): boolean | Promise<boolean>;
  group?: Group;
  /** The one actor of an item that is not grouped, if that is not `accountId`. With null, the item is listed with no actors. */
  actorOf?(topic: Topic): bigint | null;
  /** The id of the space that the item is about. */
  spaceOf?(topic: Topic): bigint | undefined;
  /** The item is listed even if its post or its space is hidden, and then has none. */
  outlivesTarget?: true;
  /** For how long a repeat by the same actor does not notify. By default two days, or as long as a grouped item is kept. */
  daysRemembered?(config: Config): number;
}

export interface ItemType extends Description {
  /** Its value of `InboxItemType`. It is stored, so it is a data format. */
  name: string;
}

export const postOf = ({ accountId, postId }: Topic): PostKey | null =>
  postId === undefined ? null : { authorId: accountId, id: postId };

export const spaceOf = (topic: Topic): bigint | undefined => topic.type.spaceOf?.(topic);

/** For the app's own word for a sort of APP item. */
export function checkItemKind(field: string, kind: string): string {
  if (!/^[a-z\d_.-]{1,32}$/.test(kind)) throw badInput(field, 'must be 1 to 32 of a-z, 0-9, _, . and -');
  return kind;
}

/** Null for an item of another type than APP. That type's `detail` is the kind, an underscore and a hash in hex. */
export const kindOf = ({ type, detail = '' }: Topic): string | null =>
  type.name === 'APP' ? detail.slice(0, detail.lastIndexOf('_')) : null;
