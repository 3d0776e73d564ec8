import type { Audit } from './audit/audit.ts';
import type { Config, Settings } from './settings/config.ts';
import type { EventKind, Subscriber } from './events/event.ts';
import type { SweepStep } from './events/sweep.ts';
import type { SharedJob } from './jobs/shared-job.ts';
import type { Job } from './jobs/job.ts';
import type { LongText } from './limits/long-texts.ts';
import type { Platform } from './platform.ts';
import type { Database } from './postgres/database.ts';
import type { Table } from './postgres/table.ts';
import type { ImportSession } from './transfer/bulk.ts';
import type { Transfer } from './transfer/transfer.ts';

/**
 * What a field adds to the cost of an operation; or the list argument that its selection is paid for each item of; or, for
 * a list with no such argument, its usual and its greatest length. Store calls under that list are paid for at the greatest.
 */
export type Price = number | { forEachOf: string } | { usualItems: number; mostItems: number };

/** Everything that one feature's folder adds to Fanline. The wiring, and every command, loops over these. */
export interface Feature {
  /** The name of its folder. */
  name: string;
  /** From its `settings.ts`. Every command checks the settings of all features at its start. */
  settings?: Settings;
  /** Throws a `UsageError` if settings that are each valid do not fit together. */
  checkSettings?(config: Config): void;

  /** Its part of the subgraph's schema. */
  sdl?: string;
  resolvers?: object;
  /** For each GraphQL type whose resolvers get another shape, that shape: `file.ts#Type`, from the feature's folder. */
  models?: Record<string, string>;
  /** By `Type.field`, for fields whose worst case is dearer than one short read. */
  prices?: Record<string, Price>;
  /** Undefined while the settings allow no long text. Only one feature may have this. */
  longText?: (config: Config) => LongText | undefined;
  /** As `Type.field`, the fields whose answer is the same for all who may see the object. Listeners share those. */
  sameForAll?: string[];
  /** Runs before the subgraph's first request. */
  prepare?(platform: Platform): unknown;

  /** Runs in every process at its start, and whenever the database has been restarted, restored or failed over. */
  onDatabaseRun?(platform: Platform, run: string): Promise<unknown>;

  /** The tables that it answers for. Each table has one feature. */
  tables?: Record<string, Table>;
  /** The kinds of event that it emits. */
  events?: EventKind[];
  subscribers?: Subscriber[];
  jobs?: Job[];
  /** Jobs that visit every account, with each pass shared between the workers. */
  sharedJobs?: SharedJob[];
  /** Work that every worker does all the time. It ends once the signal has come. */
  work?(platform: Platform, signal: AbortSignal): Promise<unknown>;
  audits?: Audit[];
  /** Removes a deleted account's rows. The steps of later features run first. */
  erasure?: SweepStep[];
  /** Lines for `fanline status`, if something is wrong. */
  status?(db: Database, config: Config): Promise<string[]>;

  /** The kinds of file that it imports and exports. A whole import takes them in the order of the features. */
  transfers?: Transfer[];
  /** These run in the transaction of every import, before its first file and after its last. Later features finish first. */
  beforeImportStarts?(session: ImportSession, flags: { forgetSkipped?: boolean }): Promise<unknown>;
  beforeImportCommits?(session: ImportSession): Promise<unknown>;
}
