// What each kind of file holds, under which names, and how one of its rows becomes a staged row.
import { hash } from 'node:crypto';
import type { BulkLoad } from '@fanline/platform';
import { bulkPosts, checkClientId, checkContent, parsePostId } from '@fanline/posts';
import {
  bulkBlocks,
  bulkDismissals,
  bulkFollows,
  bulkMutes,
  bulkUsers,
  checkProfile,
  parseUserId,
} from '@fanline/users';
import { RowFault, toChoice } from './cells.ts';
import type { Row } from './row.ts';

export type Staged = (string | number | bigint | boolean | string[] | null)[];

export interface Kind {
  /** Each column with its other names. The required ones come first. */
  columns: Record<string, string[]>;
  required: number;
  /** The first two columns are two accounts, so the file needs no header. */
  isPair: boolean;
  /** In the order of `bulk.columns`. */
  stage(row: Row, isOwnList: boolean): Staged;
  bulk: BulkLoad;
}

const names = (list: string): string[] => list.split(' ');
const CREATED_AT = names('created createdon creationdate insertedat timestamp time date datetime');
const SOURCE = names(
  'source sourceid src from fromid fromnodeid fromuser fromuserid sourceaccountid accountid',
);
const TARGET = names(
  'target targetid dst to toid tonodeid touser touserid targetaccountid targetuserid accountaddress',
);

const pairOf = (done: string, doer: string): Kind['columns'] => ({
  user: [...SOURCE, 'userid', doer, `${doer}id`],
  target: [...TARGET, done, `${done}id`, `${done}userid`],
});

const users: Kind = {
  columns: {
    subject: names('sub id userid user'),
    handle: names('username screenname login'),
    display_name: names('name fullname'),
    bio: names('description about note'),
    avatar_id: names('avatar'),
    is_private: names('private protected locked'),
    created_at: CREATED_AT,
    suspended: [],
    fanline_id: [],
  },
  required: 1,
  isPair: false,
  stage(row) {
    const { handle, displayName, bio, avatarId } = checkProfile({
      handle: row.text('handle')?.replace(/^@/, ''),
      displayName: row.text('display_name'),
      bio: row.text('bio'),
      avatarId: row.text('avatar_id'),
    });
    const profile = [
      handle ?? null,
      displayName ?? null,
      bio ?? null,
      avatarId ?? null,
      row.boolean('is_private'),
    ];
    return [
      row.name('subject'),
      row.id(parseUserId),
      ...profile,
      row.pastTime('created_at'),
      row.boolean('suspended'),
    ];
  },
  bulk: bulkUsers,
};

const STATES: [RegExp, boolean][] = [
  [/^(following|accepted|approved|active)$/i, false],
  [/^(requested|pending)$/i, true],
];

const follows: Kind = {
  columns: {
    follower: [...SOURCE, 'followerid', 'followeruserid'],
    followee: [
      ...TARGET,
      ...names('followeeid following followingid followed followedid followeduserid followinguserid'),
    ],
    created_at: [...CREATED_AT, 'followedat', 'since'],
    state: ['status'],
  },
  required: 2,
  isPair: true,
  stage(row, isOwnList) {
    const state = row.text('state');
    // One person's list is no proof that a private account let them in.
    const asks =
      state === undefined ? isOwnList : toChoice('state', state, STATES, '"following" or "requested"');
    return [row.name('follower'), row.name('followee'), row.pastTime('created_at'), asks];
  },
  bulk: bulkFollows,
};

const blocks: Kind = {
  columns: { ...pairOf('blocked', 'blocker'), created_at: CREATED_AT },
  required: 2,
  isPair: true,
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at')],
  bulk: bulkBlocks,
};

const mutes: Kind = {
  columns: {
    ...pairOf('muted', 'muter'),
    until: names('expiresat expires muteduntil'),
    created_at: CREATED_AT,
  },
  required: 2,
  isPair: true,
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at'), row.time('until')],
  bulk: bulkMutes,
};

const dismissals: Kind = {
  columns: pairOf('dismissed', 'dismisser'),
  required: 2,
  isPair: true,
  stage: (row) => [row.name('user'), row.name('target')],
  bulk: bulkDismissals,
};

const posts: Kind = {
  columns: {
    author: names('authorid user userid accountid subject'),
    created_at: [...CREATED_AT, 'postedat', 'publishedat'],
    text: names('body content message'),
    media_ids: names('media'),
    client_id: [],
    edited_at: [],
    deleted_at: [],
    first_digest: [],
    fanline_id: [],
  },
  required: 3,
  isPair: false,
  stage(row) {
    const [author, id, deletedAt] = [
      row.name('author'),
      row.id((text) => parsePostId(text)?.id ?? null),
      row.time('deleted_at'),
    ];
    const ms = row.pastMs('created_at');
    if (ms === null) throw new RowFault('created_at is empty');
    const { text, mediaIds } = deletedAt
      ? { text: '', mediaIds: [] }
      : checkContent({ text: row.text('text') ?? '', mediaIds: row.list('media_ids') });
    const micros = Math.round(ms * 1000);
    const given = row.text('client_id');
    // The derived key is what makes a second run change nothing, so its recipe is a data format.
    const derived =
      id === null
        ? `import-${hash('sha256', JSON.stringify([author, Math.floor(micros / 1000), text, mediaIds]), 'base64url').slice(0, 22)}`
        : null;
    const clientId = given === undefined ? derived : checkClientId(given);
    return [
      author,
      id,
      micros,
      text,
      mediaIds,
      clientId,
      row.text('first_digest') ?? null,
      row.time('edited_at'),
      deletedAt,
    ];
  },
  bulk: bulkPosts,
};

/** In the order of a whole import: a follow must find the blocks in place. */
export const KINDS = { users, blocks, follows, mutes, dismissals, posts };
export type KindName = keyof typeof KINDS;
export const KIND_NAMES = Object.keys(KINDS) as KindName[];
