import {
  byKeys,
  defineConditionalWrite,
  defineRowLoader,
  inWriteQueue,
  NONE,
  toChange,
} from '@fanline/platform';
import type { Context, EventKind, LinkChange, Platform, RateLimit, Types } from '@fanline/platform';
import { isLiveSql, requireStillLive } from '@fanline/users';
import type { PostKey } from '../hydration/key.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { undoOnPost, type Undone } from '../posts/act.ts';
import { accountLock } from '../posts/count.ts';
import { changesOf } from '../sources/runs.ts';
import { MARKED, targetOf } from './association.ts';

interface MarkKey extends PostKey {
  userId: bigint;
  kind: string;
}

/** An account's row about one post and one kind. One that was never written has the version 0. */
export interface Mark extends MarkKey {
  state: number;
  version: number;
  entryId: bigint | null;
}

const valuesOf = ({ userId, authorId, id, kind }: MarkKey): [bigint, bigint, bigint, string] => [
  userId,
  authorId,
  id,
  kind,
];

const loadMark = defineRowLoader(
  byKeys<Mark>(
    'read-marks',
    'user_id AS "userId", author_id AS "authorId", post_id AS id, kind, state, version, entry_id AS "entryId"',
    'marks',
    { user_id: 'bigint', author_id: 'bigint', post_id: 'bigint', kind: 'text' },
  ),
  valuesOf,
);

interface MarkChange<Data extends LinkChange> {
  /** Null ends the mark. */
  since: Date | null;
  entryId?: bigint;
  event: EventKind<Data>;
  /** What the event's payload has besides the link. */
  data: Omit<Data, keyof LinkChange>;
  /** The values of the write's own steps. */
  values?: object;
}

const MARK_TYPES = {
  authorId: 'bigint',
  id: 'bigint',
  kind: 'text',
  state: 'smallint',
  since: 'timestamptz',
  version: 'int',
  entryId: 'bigint',
};

/**
 * Makes a conditional write of a mark. It answers false, and writes nothing, if the row has changed since `before` was read or
 * the account is gone. The further `steps` may name the mark's `:userId` and `:entryId`, the post's `:authorId` and `:id`,
 * and parameters of their own `types`.
 */
export function defineMarkWrite(
  name: string,
  steps: string[] = [],
  types: Types = {},
): <Data extends LinkChange>(platform: Platform, before: Mark, change: MarkChange<Data>) => Promise<boolean> {
  const written = `written AS (
    INSERT INTO marks (user_id, author_id, post_id, kind, state, since, version, entry_id)
    SELECT :userId, :authorId, :id, :kind, :state, :since, :version, :entryId WHERE ${isLiveSql(':userId')}
    ON CONFLICT (user_id, author_id, post_id, kind) DO UPDATE SET state = excluded.state, since = excluded.since,
      version = excluded.version, entry_id = excluded.entry_id
    WHERE marks.version = excluded.version - 1 RETURNING version)`;
  const save = defineConditionalWrite(name, { ...MARK_TYPES, ...types }, [written, ...steps].join(', '));
  return (platform, before, { since, entryId = null, event, data, values }) => {
    const [state, version] = [since ? MARKED : NONE, before.version + 1];
    const link = {
      actor: String(before.userId),
      target: targetOf(before, before.kind),
      state,
      since,
      version,
    };
    const entry = entryId ?? before.entryId;
    return save<LinkChange>(platform, {
      locks: [accountLock(before.userId)],
      changed: entry === null ? undefined : changesOf({ id: entry, authorId: before.userId }),
      values: { ...before, state, since, version, entryId, ...values },
      kind: event,
      data: { ...toChange(link), ...data },
    });
  };
}

type Save = (before: Mark) => Promise<boolean>;

/** A repeat changes nothing, so it is not counted against the limit. */
function bringToState(
  context: Context,
  key: MarkKey,
  state: number,
  save: Save,
  limit?: RateLimit,
): Promise<void> {
  const { platform } = context;
  return inWriteQueue(platform, key.userId, async () => {
    for (let isFirstTry = true; ; isFirstTry = false) {
      const before = (await loadMark.fresh(platform, valuesOf(key))) ?? {
        ...key,
        state: NONE,
        version: 0,
        entryId: null,
      };
      if (before.state === state) return;
      if (isFirstTry) await limit?.(context, String(key.userId));
      if (await save(before)) return;
      await requireStillLive(platform, key.userId);
    }
  });
}

export const addMark = (
  context: Context,
  userId: bigint,
  { authorId, id }: VisiblePost,
  { kind, limit, save }: { kind: string; limit: RateLimit; save: Save },
): Promise<void> => bringToState(context, { userId, authorId, id, kind }, MARKED, save, limit);

/** Works whether or not the caller may see the post, and has no limit. */
export const removeMark = (context: Context, postId: string, kind: string, save: Save): Promise<Undone> =>
  undoOnPost(context, postId, (userId, post) => bringToState(context, { ...post, userId, kind }, NONE, save));
