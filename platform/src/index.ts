export {
  Prisma,
  type ChangeEvent,
  type Decision as DecisionRow,
  type Membership as MembershipRow,
  type ModerationCase as CaseRow,
  type Post as PostRow,
  type Relationship,
  type Report as ReportRow,
  type Space as SpaceRow,
  type User,
  type WebhookReceiver,
} from '@fanline/prisma';
export { defineActorSource, isActorOfDay, type ActorPosition } from './association/actors.ts';
export {
  columnsIn,
  firstKey,
  keySql,
  namesIn,
  NONE,
  ownerOf,
  partsOf,
  toChange,
  typesIn,
  type Association,
  type KeyColumn,
  type Link,
  type LinkChange,
} from './association/association.ts';
export { defineCountAudit } from './association/audit-counts.ts';
export { auditDays } from './association/audit-days.ts';
export { defineIndexAudit } from './association/audit-index.ts';
export { moveCounts } from './association/counts.ts';
export { byDay, DAY_MS, dayOf, expiryOfDays } from './association/days.ts';
export { applyToIndex, defineIndexSubscriber, indexInBulk } from './association/inverse-index.ts';
export { loadOwnEvents, loadOwnLinks } from './association/own-links.ts';
export { countIn, loadCount, loadCounts, type Counts } from './association/read-counts.ts';
export { deleteLinks, removeFromIndex, sweepActors, sweepLinks } from './association/sweep.ts';
export * from './audit/audit.ts';
export * from './audit/sums.ts';
export * from './backend/signed-request.ts';
export * from './errors/errors.ts';
export * from './errors/outage.ts';
export { retryAfterOutages } from './events/after-outage.ts';
export * from './events/backlog.ts';
export * from './events/broadcast.ts';
export * from './events/consumer.ts';
export * from './events/event.ts';
export * from './events/conditional-write.ts';
export { emitSql, isPending, write, type Emit } from './events/outbox.ts';
export * from './events/relay.ts';
export * from './events/subscribers.ts';
export * from './events/sweep.ts';
export * from './events/write-at-once.ts';
export * from './feature.ts';
export * from './graphql/budget.ts';
export * from './graphql/context.ts';
export * from './graphql/hot-page.ts';
export * from './graphql/loader.ts';
export * from './graphql/long-read.ts';
export * from './graphql/mailbox.ts';
export * from './graphql/paging.ts';
export { openCursor, sealCursor } from './graphql/sealed-cursors.ts';
export * from './graphql/public-error.ts';
export * from './graphql/scrolls.ts';
export * from './graphql/streams.ts';
export * from './graphql/subgraph.ts';
export * from './graphql/walk.ts';
export * from './input/checks.ts';
export * from './input/fold-case.ts';
export * from './input/json.ts';
export { runJob, type Job, type Lease } from './jobs/job.ts';
export * from './jobs/shared-job.ts';
export * from './limits/fair-queue.ts';
export * from './limits/long-texts.ts';
export * from './limits/meter.ts';
export * from './limits/rate-limit.ts';
export * from './limits/share.ts';
export { JOURNAL_EVERYTHING_SQL, journalCall, type RowName } from './memory/journal.ts';
export * from './memory/live.ts';
export * from './memory/shared-rows.ts';
export type { Watch } from './memory/watch.ts';
export { notedOnRow } from './memory/weight.ts';
export * from './platform.ts';
export * from './platform-feature.ts';
export * from './postgres/citus.ts';
export * from './postgres/connection.ts';
export * from './postgres/database.ts';
export * from './postgres/expiry.ts';
export * from './postgres/ids.ts';
export * from './postgres/insert.ts';
export * from './postgres/locks.ts';
export { countMigrations, migrate, requireMigrated } from './postgres/migrations.ts';
export * from './postgres/named.ts';
export * from './postgres/own-reads.ts';
export * from './postgres/read.ts';
export { checkReplica } from './postgres/replica-check.ts';
export { missingRight, rightsIn } from './postgres/schema.ts';
export * from './postgres/statement.ts';
export * from './postgres/table.ts';
export * from './postgres/upgrade.ts';
export * from './process/batch.ts';
export * from './process/once-per.ts';
export * from './process/pause.ts';
export * from './settings/config.ts';
export * from './settings/import-module.ts';
export * as setting from './settings/values.ts';
export { fetchKeys } from './sign-in/key-set.ts';
export * from './sign-in/sign.ts';
export * from './sign-in/tokens.ts';
export { audiencesOf } from './sign-in/verify.ts';
export * from './stores/claim.ts';
export { Bus } from './stores/nats.ts';
export * from './stores/redis.ts';
export * from './telemetry/counted-log.ts';
export * from './telemetry/runtime.ts';
export * from './telemetry/spans.ts';
export * from './telemetry/start-tracing.ts';
export type { Traced, Tracer } from './telemetry/tracer.ts';
export * from './transfer/bounded.ts';
export * from './transfer/bulk.ts';
export * from './transfer/transfer.ts';
