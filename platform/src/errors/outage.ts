/** A store that is down, hung or overloaded. The work itself is sound and may be tried again. */
export class Outage extends Error {}

// Socket faults; Prisma's connection, time-out and deadlock codes; and the SQLSTATE classes for lost
// connections (08), rollbacks (40), resources (53), shutdowns (57) and writes to a standby (25006).
const CODES =
  /^(ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|P10(01|02|08|17)|P20(24|28|34|37)|(08|40|53|57)\w{3}|25006)$/;
const ADAPTER_KINDS = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout|TooManyConnections)$/;
// The `pg` package gives these no code.
const PG_MESSAGES =
  /Connection terminated|timeout exceeded when trying to connect|is not queryable|^timeout expired|Query read timeout|pool after calling end/;

interface DriverError {
  code?: unknown;
  originalCode?: unknown;
  kind?: unknown;
  message?: unknown;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

export function isOutage(error: unknown): boolean {
  if (error instanceof Outage) return true;
  if (typeof error !== 'object' || error === null) return false;
  const { code, originalCode, kind, message, cause, meta }: DriverError = error;
  return (
    CODES.test(String(originalCode ?? code)) ||
    ADAPTER_KINDS.test(String(kind)) ||
    PG_MESSAGES.test(String(message)) ||
    isOutage(cause ?? meta?.driverAdapterError)
  );
}

/** The server has answered that it cannot reach another, as Citus does for a node that is down. Other accounts' rows may be fine. */
export function isNodeDown(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const { code, originalCode, cause, meta }: DriverError = error;
  return (originalCode ?? code) === '08006' || isNodeDown(cause ?? meta?.driverAdapterError);
}

/** For a write that a query makes on the side, and can do without while the database is read-only. */
export const unlessOutage = (write: Promise<unknown>): Promise<unknown> =>
  write.catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });
