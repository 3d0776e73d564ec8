import { columnsOf, Prisma, type ChangeEvent } from '@fanline/platform';
import { publicSpaceId, publicUserId } from '@fanline/users';

export const EVENT_COLUMNS = columnsOf(Prisma.ChangeEventScalarFieldEnum, 'change_events');

export type StoredSpace = [id: string, key: string | null];

/** What the API and the webhooks give of an event's row. */
export interface PublicEvent extends Omit<
  ChangeEvent,
  'position' | 'version' | 'userId' | 'targetId' | 'spaces' | 'traceparent' | 'itemKey' | 'isBulk'
> {
  version: string;
  userId: string | null;
  targetId: string | null;
  spaceId: string | null;
  spaceKey: string | null;
  spaceIds: string[];
  spaceKeys: (string | null)[];
}

/** What the resolvers of `ChangeEvent` get. */
export interface ListedEvent extends PublicEvent {
  stored: ChangeEvent;
}

export function toPublicEvent(event: ChangeEvent): PublicEvent {
  const spaces = (event.spaces ?? []) as StoredSpace[];
  const [spaceIds, spaceKeys] = [
    spaces.map(([id]) => publicSpaceId(BigInt(id))),
    spaces.map(([, key]) => key),
  ];
  return {
    id: event.id,
    type: event.type,
    occurredAt: event.occurredAt,
    version: String(event.version),
    userId: event.userId === null ? null : publicUserId(event.userId),
    userSubject: event.userSubject,
    targetId: event.targetId === null ? null : publicUserId(event.targetId),
    targetSubject: event.targetSubject,
    postId: event.postId,
    postClientId: event.postClientId,
    spaceId: spaceIds[0] ?? null,
    spaceKey: spaceKeys[0] ?? null,
    spaceIds,
    spaceKeys,
    detail: event.detail,
    staff: event.staff,
  };
}
