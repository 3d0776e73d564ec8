import {
  byKeys,
  currentTraceparent,
  defineRowsLoader,
  defineWriteAtOnce,
  inWriteQueue,
  NONE,
  toChange,
  toJson,
} from '@fanline/platform';
import type { EventKind, Platform, Types } from '@fanline/platform';
import { isLiveSql, requireStillLive } from '@fanline/users';
import type { PostKey } from '../hydration/key.ts';
import { accountLock } from '../posts/count.ts';
import { changesOf } from '../sources/runs.ts';
import { MARKED, targetOf } from './association.ts';

/** An account's row about one post and one kind. A mark that has ended has no `since`. */
interface Mark extends PostKey {
  userId: bigint;
  kind: string;
  since: Date | null;
  version: number;
  entryId: bigint | null;
}

const loadMarks = defineRowsLoader(
  byKeys<Mark>(
    'read-marks-on-post',
    'user_id AS "userId", author_id AS "authorId", post_id AS id, kind, since, version, entry_id AS "entryId"',
    'marks',
    { user_id: 'bigint', author_id: 'bigint', post_id: 'bigint' },
    'OFFSET 0',
  ),
  ({ userId, authorId, id }): [bigint, bigint, bigint] => [userId, authorId, id],
);

interface MarkChange {
  kind: string;
  /** Null ends the mark. */
  since: Date | null;
  event: Pick<EventKind, 'name' | 'lane'>;
  /** For a repost: the id of the row among the account's posts that is added or deleted with it. */
  entryId?: bigint | null;
}

/** Decides what is to change, given the marks that the account has on the post. It may be asked again. */
export type Plan = (marks: Mark[]) => MarkChange[] | Promise<MarkChange[]>;

interface MarkWrite {
  userId: bigint;
  post: PostKey;
  plan: Plan;
  /** Runs once before a mark is added. So a repeat, or taking a mark back, is not counted against a rate limit. */
  beforeAdding?: () => Promise<unknown>;
  /** Nothing is written from this time on, by the database's clock. */
  until?: Date | null;
  /** The values of the write's own steps. */
  values?: object;
}

const TYPES = {
  userId: 'bigint',
  authorId: 'bigint',
  id: 'bigint',
  entryId: 'bigint',
  changes: 'json',
  versions: 'bigint',
  until: 'timestamptz',
  traceparent: 'text',
};

const CHANGES = `json_to_recordset(:changes) AS change
  (kind text, state smallint, since timestamptz, version int, entry_id bigint, name text, lane text, data jsonb)`;

// Every change raises a version, so an equal sum says that none of the account's marks on the post has changed.
const WRITTEN = `written AS (
  INSERT INTO marks (user_id, author_id, post_id, kind, state, since, version, entry_id)
  SELECT :userId, :authorId, :id, kind, state, since, version, entry_id FROM ${CHANGES}
  WHERE ${isLiveSql(':userId')} AND statement_timestamp() < coalesce(:until, 'infinity')
    AND :versions = (SELECT coalesce(sum(version), 0) FROM marks WHERE user_id = :userId AND author_id = :authorId AND post_id = :id)
  ON CONFLICT (user_id, author_id, post_id, kind) DO UPDATE SET state = excluded.state, since = excluded.since,
    version = excluded.version, entry_id = excluded.entry_id RETURNING version)`;

function toRow({ userId, post }: MarkWrite, stored: Mark[], change: MarkChange): object {
  const { kind, since, event, entryId } = change;
  const state = since ? MARKED : NONE;
  const version = (stored.find((mark) => mark.kind === kind)?.version ?? 0) + 1;
  const link = { actor: String(userId), target: targetOf(post, kind), state, since, version };
  const data = { post: entryId?.toString(), ...toChange(link) };
  return {
    kind,
    state,
    since,
    version,
    entry_id: since && entryId,
    name: event.name,
    lane: event.lane,
    data,
  };
}

/**
 * Makes a write that changes an account's marks on one post, all at once and each with its event. It answers false if it came
 * after `until`. The further `steps` may name `:userId`, the post's `:authorId` and `:id`, a repost's `:entryId`, and parameters
 * of their own `types`. They must not read `marks`: Postgres would show them the old rows, and Citus the new.
 */
export function defineMarkWrite(
  name: string,
  steps: string[] = [],
  types: Types = {},
): (platform: Platform, write: MarkWrite) => Promise<boolean> {
  const save = defineWriteAtOnce({
    name,
    types: { ...TYPES, ...types },
    steps: [WRITTEN, ...steps].join(),
    events: `:userId, name, lane, data, :traceparent FROM ${CHANGES} WHERE EXISTS (SELECT 1 FROM written)`,
  });
  return (platform, write) =>
    inWriteQueue(platform, write.userId, async () => {
      const { userId, post, until = null, values } = write;
      const { authorId, id } = post;
      for (let triedAt: number | null = null; ;) {
        const stored = (await loadMarks.fresh(platform, [userId, authorId, id])) ?? [];
        const changes = await write.plan(stored.filter(({ since }) => since));
        if (changes.length === 0) return true;
        const versions = stored.reduce((sum, { version }) => sum + version, 0);
        // If a write has failed though the marks are as they were, the database's clock has refused it.
        if (until && (versions === triedAt || until.getTime() <= Date.now())) return false;
        if (triedAt === null && changes.some(({ since }) => since)) await write.beforeAdding?.();
        const emitted = await save(
          platform,
          [accountLock(userId)],
          {
            userId,
            authorId,
            id,
            entryId: changes[0]?.entryId ?? null,
            changes: toJson(changes.map((change) => toRow(write, stored, change))),
            versions,
            until,
            traceparent: currentTraceparent(platform),
            ...values,
          },
          changes.flatMap(({ entryId }) => (entryId ? changesOf({ id: entryId, authorId: userId }) : [])),
        );
        if (emitted > 0) return true;
        await requireStillLive(platform, userId);
        triedAt = versions;
      }
    });
}

/** For marks that need no further steps. */
export const writeMarks = defineMarkWrite('write-marks');

/** The plan that adds a mark of this kind, unless that is null, and ends those of the kinds that it replaces. */
export const choosing =
  (
    kind: string | null,
    isReplaced: (kind: string) => boolean,
    [added, removed]: [MarkChange['event'], MarkChange['event']],
  ): Plan =>
  (marks) => [
    ...marks
      .filter((mark) => mark.kind !== kind && isReplaced(mark.kind))
      .map((mark) => ({ kind: mark.kind, since: null, event: removed })),
    ...(kind === null || marks.some((mark) => mark.kind === kind)
      ? []
      : [{ kind, since: new Date(), event: added }]),
  ];
