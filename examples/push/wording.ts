// What a push message says. This is the file to change for your app.

/** The fields of an `inbox.added` that this receiver uses. */
export interface InboxEvent {
  id: string;
  occurredAt: string;
  userId: string;
  postId: string | null;
  detail: string;
  message: {
    itemId: string;
    kind: string | null;
    data: Record<string, unknown> | null;
    actorName: string | null;
    actorCount: number;
    spaceName: string | null;
    text: string | null;
  };
}

/** A push service must take 4,096 bytes, of which the encryption needs 103. */
const MOST_BYTES = 3993;

function titleOf({ detail, message: { data, actorName, actorCount, spaceName } }: InboxEvent): string {
  const others = actorCount > 1 ? ` and ${actorCount - 1} more` : '';
  const who = `${actorName ?? 'The team'}${others}`;
  const titles: Record<string, unknown> = {
    FOLLOWED: `${who} followed you`,
    FOLLOW_REQUESTED: `${who} asked to follow you`,
    REQUEST_ACCEPTED: `${who} accepted your request`,
    REACTED: `${who} reacted to your post`,
    REPOSTED: `${who} reposted your post`,
    REPLIED: `${who} replied to you`,
    QUOTED: `${who} quoted your post`,
    MENTIONED: `${who} mentioned you`,
    POSTED: `${who} posted`,
    SPACE_INVITED: `${who} invited you to ${spaceName}`,
    SPACE_REQUESTED: `${who} asked to join ${spaceName}`,
    SPACE_ACCEPTED: `${who} accepted you into ${spaceName}`,
    POLL_ENDED: 'A poll in which you voted has closed',
    APP: data?.title,
  };
  const title = titles[detail];
  return typeof title === 'string' ? title : 'There is news in your inbox';
}

/** What `browser/push-worker.js` gets. If all of it does not fit, it loses the item's data, and then the text. */
export function payloadOf(event: InboxEvent): string {
  const { itemId: tag, kind, data, text: body } = event.message;
  const least = { tag, title: titleOf(event), type: event.detail, kind, postId: event.postId };
  const fuller = [
    { ...least, body, data },
    { ...least, body },
  ].map((payload) => JSON.stringify(payload));
  return fuller.find((json) => Buffer.byteLength(json) <= MOST_BYTES) ?? JSON.stringify(least);
}
