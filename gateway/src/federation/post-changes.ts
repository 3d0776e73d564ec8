// The posts subgraph gives a hint whenever a row behind a post has changed, even in a way that is hidden from the listener. A notice
// goes out only if the listener's own query shows a difference, so not even its timing says more than a query would.
import { hash } from 'node:crypto';
import {
  allowGroups,
  filterMap,
  inThisTurn,
  Mailbox,
  missedNotices,
  pause,
  Refusal,
  SIGNED_OUT,
  WORK,
  type Share,
} from '@fanline/platform';
import type { Selections } from '../compiled/whole-schema.ts';
import type { Executor, Params, Result, Results } from '../executor.ts';
import type { Source } from '../sources/source.ts';
import { argumentsOf, toChangesQuery, variablesOf } from './notice-query.ts';
import { newQueue } from './notice-queue.ts';
import { selectedOf, VERSION, versionIn, withoutVersion } from './versions.ts';

const COUNTS = ['reactionCounts { kind count }', 'repostCount', 'replyCount', 'threadCount'];

/**
 * The fields of Post whose changes send a notice, if they are selected, in the post or in the one that it quotes. The posts
 * subgraph must watch all that they read. Otherwise such a field could change unnoticed, and a later notice about it would tell
 * when a hidden change was made.
 */
const LIVE_FIELDS = [
  'text',
  'editedAt',
  'kind',
  'data',
  'labels',
  'serverData',
  'media { mediaId }',
  'attachments { mediaId type width height alt }',
  'expiresAt',
  'tags { name }',
  'audience',
  'replyPolicy',
  'isQuotable',
  'moderation { state labels }',
  'spaces { id }',
  ...COUNTS,
  'myReactions',
  'repostedByMe',
];

/**
 * The same for its poll, which has counts and so is no part of a version. Each is taken only if it is selected, since `myVotes`
 * would differ in a query that listeners share.
 */
const LIVE_POLL_FIELDS = [
  'options { text voteCount }',
  'voterCount',
  'myVotes',
  'isMultiple',
  'closesAt',
  'isClosed',
];

const hintsWith = (more: string): string => `subscription ($ids: [ID!]!, $withQuoted: Boolean) {
  postChanged(ids: $ids, asHints: true, withQuoted: $withQuoted) { id ${more} } }`;
const STATE = 'fanlineState';
const APART_MS = 1000;
/** The listeners whose hints come within this time share a query. */
const GATHER_MS = 20;
/** Counts are no part of a version, so a shared query must follow the listener's check closely. */
const FRESH_MS = 200;
/** With more posts to read, one query of the listener's own costs less than a shared one for each. */
const MOST_SHARED = 4;

interface Hint {
  id: string;
  isVisible: boolean;
  /** As the subgraph has sent it, with the version that was checked. */
  checked: object;
  at: number;
}

interface Change {
  id: string;
  /** A digest of the selected ones of the LIVE_FIELDS, or HIDDEN. A listener keeps it, and a text may be long. */
  state: string;
  version: string;
  notice: Result;
}

const digestOf = (state: unknown): string => hash('sha256', JSON.stringify(state ?? null), 'base64');
const HIDDEN = digestOf(null);

/** Splits the answer of `postChanges` into a notice for each post. */
function changesIn({ data, errors = [] }: Result, ids: string[]): Change[] {
  const [[name, items] = []] = Object.entries(data ?? {}) as [string, Record<string, unknown>[] | null][];
  if (!name || !items || errors.some(({ path }) => path?.[2] === undefined || path[2] === STATE))
    throw missedNotices();
  return items.map(({ [STATE]: state, ...item }, at) => {
    const own = errors
      .filter(({ path }) => path?.[1] === at)
      .map((error) => ({ ...error, locations: undefined, path: error.path?.toSpliced(1, 1) }));
    const notice = { data: { [name]: withoutVersion(item) }, errors: own.length > 0 ? own : undefined };
    return { id: String(ids[at]), state: digestOf(state), version: versionIn(item), notice };
  });
}

/** Turns one listener's hints into notices. `states` has what the listener last knew of each post. */
function noticesFrom(
  hints: Results,
  share: Share,
  states: Map<string, string>,
  read: (hints: Hint[]) => Promise<Change[]>,
): Results {
  const notices = new Mailbox<Result>(() => void hints.return?.());
  const waiting = new Map<string, Hint>();
  let [isSending, sentAt] = [false, -Infinity];

  async function send(): Promise<void> {
    isSending = true;
    await new Promise<void>(inThisTurn);
    while (waiting.size > 0) {
      const due = [...waiting.values()].filter(({ id, isVisible }) => isVisible || states.get(id) !== HIDDEN);
      waiting.clear();
      const changes = (await read(due)).filter(({ id, state }) => state !== states.get(id));
      if (changes.length === 0) continue;
      const earlyMs = sentAt + APART_MS - performance.now();
      if (earlyMs > 0) await pause(Math.ceil(earlyMs));
      sentAt = performance.now();
      for (const { id, state, notice } of changes) {
        states.set(id, state);
        notices.put(notice);
      }
    }
    isSending = false;
  }

  const close = (error?: unknown): void => notices.close(error as Error);
  // A stream whose step leaves out every item gives nothing until it ends.
  filterMap(hints, ({ data }) => {
    const checked = (data as { postChanged: { id: string; [VERSION]: object | null } }).postChanged;
    const { id } = checked;
    share.charge(WORK.row);
    waiting.set(id, { id, isVisible: checked[VERSION] !== null, checked, at: performance.now() });
    if (!isSending) send().catch(close);
    return null;
  })
    .next()
    .then(() => close(), close);
  return allowGroups(notices);
}

export function subscribeToChanges(posts: Source, selections: () => Selections): Executor['subscribe'] {
  const [ownQueries, sharedQueries] = [newQueue(), newQueue()];
  /** The shared queries that have not begun. So each is newer than the hints of all who wait for it. */
  const gathering = new Map<string, Promise<Change | null>>();

  function share(key: string, read: () => Promise<Change[]>): Promise<Change | null> {
    async function gather(): Promise<Change | null> {
      await pause(GATHER_MS);
      gathering.delete(key);
      const [change] = await read().catch(() => []);
      // It ran signed out. If the post is not public, each listener runs their own.
      return change && change.state !== HIDDEN && !change.notice.errors ? change : null;
    }
    if (!gathering.has(key)) gathering.set(key, gather());
    return gathering.get(key) as Promise<Change | null>;
  }

  return async (operation, request, runNotice) => {
    const selected = selections().builtInFieldsOf(operation);
    const fields = selectedOf('Post', LIVE_FIELDS, selected);
    const withQuoted = selected.includes('Post.quoted');
    const ofPoll = selectedOf('Poll', LIVE_POLL_FIELDS, selected).join(' ');
    const live = `id ${fields.join(' ')} ${ofPoll && `poll { ${ofPoll} }`}`;
    const state = `${STATE}: post { ${live} ${withQuoted ? `quoted { ${live} }` : ''} }`;
    const isShared = selections().isSameForAll(operation);
    // Tags follow from the text, which takes no work to give.
    const edited = fields
      .filter((it) => isShared && !COUNTS.includes(it))
      .map((it) => (it.startsWith('tags') ? 'text' : it));
    const version = `${VERSION}: post { id ${edited.join(' ')} }`;
    const query = toChangesQuery(operation, isShared ? `${state} ${version}` : state);
    const variables = variablesOf(query, operation);
    const sharedAs = query + JSON.stringify(variables);
    const paramsFor = (ids: string[]): Params => ({
      query,
      variables: { ...variables, fanlineNoticeIds: ids },
    });
    const readOwn = async (ids: string[]): Promise<Change[]> =>
      changesIn(await ownQueries(request, () => runNotice(paramsFor(ids))), ids);
    const readPublic = async (ids: string[]): Promise<Change[]> =>
      changesIn(await sharedQueries(request, () => runNotice(paramsFor(ids), SIGNED_OUT)), ids);

    async function read(due: Hint[]): Promise<Change[]> {
      const freshSince = performance.now() - FRESH_MS;
      // A shared query is charged to its first listener, so a heavy one would make the others wait.
      const mayShare = isShared && due.length <= MOST_SHARED && !request.share.isHeavy;
      const shared = await Promise.all(
        due.map(async ({ id, isVisible, checked, at }) => {
          if (!mayShare || !isVisible || at <= freshSince) return null;
          const change = await share(id + sharedAs, () => readPublic([id]));
          return change?.version === versionIn(checked) ? change : null;
        }),
      );
      const others = due.filter((_hint, at) => !shared[at]).map(({ id }) => id);
      const own = others.length > 0 ? await readOwn(others) : [];
      return [...shared.filter((change) => change !== null), ...own];
    }

    const given = argumentsOf(operation, 'postChanged');
    const hints = await posts.subscribe(
      { query: hintsWith(version), variables: { ...given, withQuoted }, isSameForAll: true },
      request,
    );
    if (!('next' in hints)) return hints;
    try {
      // The first states are read once the hints flow, so that no change falls between the two.
      const ids = [given.ids].flat().map(String);
      const first = await ownQueries(request, () =>
        runNotice({
          query: `query ($ids: [ID!]!) { postChanges(ids: $ids) { ${state} } }`,
          variables: { ids },
        }),
      );
      const [error] = first.errors ?? [];
      if (error)
        throw new Refusal(error.extensions?.code as Refusal['code'], error.message, error.extensions);
      return noticesFrom(
        hints,
        request.share,
        new Map(changesIn(first, ids).map((change) => [change.id, change.state])),
        read,
      );
    } catch (error) {
      await hints.return?.();
      throw error;
    }
  };
}
