// Puts what Postgres holds as the truth into a model. It reads no index, count or timeline.
import { FAR_OFF } from '../support/times.ts';
import { attachmentsAfter } from './doing.ts';
import { loadInboxChoices } from './inbox-choices.ts';
import { REACTION_KINDS } from './model.ts';
import { statusIn, statusInPost } from './stored-moderation.ts';
import { loadSpaces } from './stored-spaces.ts';

const AUDIENCES = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME', 'SPACE'];
/** A vote is a mark whose kind is this and then its options. */
const VOTE = 'vote ';
const rowIdOf = (account) => account.id.slice(1);

/** The model orders posts by the numbers in their ids, which start with their times. */
export const placeOf = (id, authorId) => ({
  id: BigInt(id),
  authorId: BigInt(authorId),
  ms: Number(BigInt(id) >> 21n),
});

export const placeIn = (cursor) =>
  placeOf(...Buffer.from(cursor, 'base64url').toString().split(':').slice(1));

function contentIn(row) {
  const [details, poll] = [JSON.parse(row.attachments), JSON.parse(row.poll)];
  const attachments = row.media_ids.map((mediaId, at) => ({ mediaId, ...details?.[at] }));
  const expiresAt = row.expires_at?.toISOString();
  return {
    attachments: attachmentsAfter([], { attachments }),
    poll,
    expiresAt,
    isClosed: Boolean(poll?.closesAt) && poll.closesAt !== FAR_OFF,
    isExpired: Boolean(expiresAt) && expiresAt !== FAR_OFF,
    isEdited: row.edited_at !== null,
  };
}

export async function loadModel(app, model) {
  const accounts = new Map(model.accounts.map((account) => [rowIdOf(account), account]));
  const rowsOf = (table, owner = 'user_id') =>
    app.sql(`SELECT * FROM ${table} WHERE ${owner} = ANY($1::bigint[])`, [...accounts.keys()]);
  const [users, relationships, members, words, posts, marks, bookmarks, ties, tags] = await Promise.all([
    rowsOf('users', 'id'),
    rowsOf('relationships'),
    rowsOf('list_members'),
    rowsOf('muted_words'),
    rowsOf('posts', 'author_id'),
    rowsOf('marks'),
    rowsOf('bookmarks'),
    rowsOf('memberships'),
    rowsOf('followed_tags'),
  ]);
  await loadInboxChoices(accounts, rowsOf);
  const spaces = await loadSpaces(app, model, accounts, ties);

  for (const user of users) {
    const { id, handle, is_private: isPrivate, suspended, deleted } = user;
    const own = (rows) => rows.filter((row) => row.user_id === id);
    const others = (isIn) =>
      new Set(own(relationships).flatMap((row) => (isIn(row) ? accounts.get(row.other_id) : [])));
    Object.assign(accounts.get(id), {
      ...statusIn(user),
      handle,
      isPrivate,
      suspended,
      deleted,
      asks: others(({ state }) => state === 1),
      follows: others(({ state }) => state === 2),
      blocks: others((row) => row.blocked_at),
      mutes: others((row) => row.muted_at),
      closeFriends: others((row) => row.close_friend_at),
      hidesRepostsOf: others((row) => !row.shows_reposts),
      bells: new Map([...others((row) => row.notifies_of_posts)].map((other) => [other, {}])),
      listed: new Set(own(members).map((row) => accounts.get(row.member_id))),
      followsTag: own(tags).length > 0,
      mutesTea: own(words).length > 0,
    });
  }

  const written = posts.filter((row) => row.repost_id === null);
  const byId = new Map();
  // A post of a deleted account has no row, and stays as it is made here.
  function postAt(id, authorId) {
    const key = `p${id}_${authorId}`;
    if (id !== null && !byId.has(key))
      byId.set(key, { id: key, author: accounts.get(authorId), deleted: true });
    return byId.get(key);
  }
  model.posts = written.map((row) =>
    Object.assign(postAt(row.id, row.author_id), {
      text: row.text,
      kind: row.kind,
      audience: AUDIENCES[row.audience],
      threadAudience: AUDIENCES[row.thread_audience],
      deleted: row.deleted_at !== null,
      mentioned: [],
      ...contentIn(row),
      ...statusInPost(row),
      spaces: row.space_ids.filter((id) => !row.taken_out_of.includes(id)).map((id) => spaces.get(id)),
      space: AUDIENCES[row.audience] === 'SPACE' ? spaces.get(row.space_ids[0]) : undefined,
      place: placeOf(row.id, row.author_id),
      parent: postAt(row.reply_to_id, row.reply_to_author_id),
      root: postAt(row.root_id, row.root_author_id),
      quoted: postAt(row.quote_id, row.quote_author_id),
    }),
  );
  for (const post of model.posts) if (post.root) post.space = post.root.space;

  const boards = new Map([...accounts, ...spaces]);
  for (const board of boards.values()) board.pins.clear();
  for (const row of await app.sql('SELECT * FROM pins WHERE owner_id = ANY($1::bigint[])', [
    ...boards.keys(),
  ]))
    boards.get(row.owner_id).pins.add(postAt(row.post_id, row.author_id));

  for (const account of model.accounts) account.bookmarks.clear();
  for (const row of bookmarks) accounts.get(row.user_id).bookmarks.add(postAt(row.post_id, row.author_id));

  const live = marks
    .filter(({ state }) => state === 1)
    .map((row) => ({ row, by: accounts.get(row.user_id), post: postAt(row.post_id, row.author_id) }));
  model.reactions = live.flatMap(({ row: { kind }, ...mark }) =>
    REACTION_KINDS.includes(kind) ? { ...mark, kind } : [],
  );
  model.votes = live.flatMap(({ row: { kind }, ...mark }) =>
    kind.startsWith(VOTE) ? { ...mark, options: kind.slice(VOTE.length).split(',').map(Number) } : [],
  );
  model.reposts = live.flatMap(({ row, ...mark }) =>
    row.kind === 'repost' ? { ...mark, place: placeOf(row.entry_id, row.user_id) } : [],
  );
}
