import type { Database } from './database.ts';

/** The same database, with its writes made as a worker's. Behind a flood of requests, a worker would fall ever further back. */
export const asWorker = (db: Database): Database => ({
  prisma: db.prisma,
  primary: db,
  coordinator: db.coordinator,
  query: (...call) => db.query(...call),
  lookUp: (...call) => db.lookUp(...call),
  commitAfter: (locks, call) => db.commitAfter(locks, call, 'worker'),
  transaction: (work, options) => db.transaction(work, options, 'worker'),
  close: () => db.close(),
  get isPlain() {
    return db.isPlain;
  },
  get isOnWorkerNode() {
    return db.isOnWorkerNode;
  },
  get lostConnections() {
    return db.lostConnections;
  },
  get isClosed() {
    return db.isClosed;
  },
});
