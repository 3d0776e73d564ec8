const ENDINGS = {
  account: ['created', 'updated', 'suspended', 'restored', 'deleted'],
  follow: ['requested', 'started', 'ended'],
  block: ['started', 'ended'],
  space: ['created', 'updated', 'deleted'],
  membership: ['requested', 'invited', 'started', 'updated', 'banned', 'ended'],
  post: ['created', 'updated', 'deleted', 'expired', 'taken-out'],
  repost: ['created', 'deleted'],
  reaction: ['added', 'removed'],
  vote: ['added', 'removed'],
  poll: ['ended'],
  report: ['created'],
  decision: ['created'],
  appeal: ['created'],
  inbox: ['added'],
  import: ['finished'],
};

/** The types of the event log. The schema has them only as text, so a test compares this list with the log's own. */
export const EVENT_TYPES: string[] = Object.entries(ENDINGS).flatMap(([thing, endings]) =>
  endings.map((ending) => `${thing}.${ending}`),
);
