// A receiver has two queues in the log, each with a position: one of the bulk events (see `log/bulk.ts`), and one of the rest.

/** The events that a receiver has yet to take, as a FROM clause with its WHERE. `digest` is SQL for the receiver's. */
export function untakenSql(digest: string): string {
  const read = (value: string): string => `(SELECT ${value} FROM webhook_receivers WHERE digest = ${digest})`;
  return `change_events WHERE position > ${read('least(position, bulk_position)')}
    AND position > CASE WHEN is_bulk THEN ${read('bulk_position')} ELSE ${read('position')} END`;
}
