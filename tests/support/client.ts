import { expect } from 'vitest';
import { postJson } from './post-json.ts';

export const nodes = (connection) => connection?.edges.map((edge) => edge.node) ?? null;
export const texts = (connection) => nodes(connection)?.map((post) => post.text) ?? null;
export const handles = (connection) => nodes(connection)?.map((user) => user.handle) ?? null;

const POST_PAGE = 'edges { cursor node { id text author { handle } } } pageInfo { hasNextPage endCursor }';
export const USER_PAGE = 'edges { node { handle } } pageInfo { hasNextPage endCursor }';

const MEMBERSHIP = 'space { membership { state role } }';

export const ENTRY = 'node { text } repostedBy { handle }';
export const entryText = ({ node, repostedBy }) =>
  repostedBy ? `${node.text} via ${repostedBy.handle}` : node.text;

/** A selection for `Client.entries` and `Client.people`: one of a post's lists, or one of an account's. */
export const ofPost = (post, list, args = '') => `post(id: "${post.id}") { ${list} LIST(${args}) }`;
export const ofList = (list, field, args = '') => `userList(id: "${list.id}") { ${field} LIST(${args}) }`;
export const ofSpace = (space, list, args = '') => `space(id: "${space.id}") { ${list} LIST(${args}) }`;
export const ofUser = (user, list, args = '') => `user(id: "${user.id}") { ${list} LIST(${args}) }`;

/** Every page of a list, checking that all but the last are full. */
export async function allPages(readPage, first) {
  const edges = [];
  for (let after = null; ;) {
    const page = await readPage({ first, after });
    edges.push(...page.edges);
    if (!page.pageInfo.hasNextPage) return { edges };
    expect(page.edges).toHaveLength(first);
    after = page.pageInfo.endCursor;
  }
}

/** For a request that may be sent again: a repeat that finds the thing gone, and says so with `code`, has succeeded. */
export function removing(code, request) {
  let tries = 0;
  return () =>
    (tries++, request()).catch((error) => (tries > 1 && error.code === code ? {} : Promise.reject(error)));
}

/** Someone who calls the gateway, signed in or not. */
export class Client {
  id;
  handle;

  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  async send(query, variables, signal) {
    const { status, body } = await postJson(this.url, { query, variables }, this.headers, signal);
    return { status, ...JSON.parse(body) };
  }

  /** The data; an error is thrown, with its extensions as properties. */
  async ask(query, variables) {
    const { data, errors } = await this.send(query, variables);
    if (errors) throw Object.assign(new Error(errors[0].message), errors[0].extensions);
    return data;
  }

  /** Any of the relationship mutations. */
  async act(mutation, other) {
    const fields =
      'user { relationship { following requested followedBy requestedBy blocking muting } } me { followingCount }';
    return (
      await this.ask(`mutation ($id: ID!) { result: ${mutation}(userId: $id) { ${fields} } }`, {
        id: other.id,
      })
    ).result;
  }

  follow(other) {
    return this.act('follow', other);
  }

  /** It gives the choices afterwards. */
  async updateFollow(other, choices) {
    const query = `mutation ($id: ID!, $showsReposts: Boolean, $notifiesOfPosts: Boolean) {
      updateFollow(userId: $id, showsReposts: $showsReposts, notifiesOfPosts: $notifiesOfPosts) { user { relationship { showsReposts notifiesOfPosts } } } }`;
    return (await this.ask(query, { id: other.id, ...choices })).updateFollow.user.relationship;
  }

  async update(input) {
    const query =
      'mutation ($input: UpdateAccountInput!) { updateAccount(input: $input) { user { handle displayName bio avatar { mediaId } isPrivate } } }';
    return (await this.ask(query, { input })).updateAccount.user;
  }

  async post(text, more = {}) {
    const query = 'mutation ($input: CreatePostInput!) { createPost(input: $input) { post { id text } } }';
    return (await this.ask(query, { input: { text, ...more } })).createPost.post;
  }

  /** Posts "PREFIX 1" and so on, and returns the texts newest first. */
  async postMany(prefix, count) {
    const written = [];
    for (let number = 1; number <= count; number++)
      written.unshift((await this.post(`${prefix} ${number}`)).text);
    return written;
  }

  reply(parent, text, more = {}) {
    return this.post(text, { replyToId: parent.id, ...more });
  }

  async updatePost(post, changes, fields = 'id text') {
    const query = `mutation ($input: UpdatePostInput!) { updatePost(input: $input) { post { ${fields} } } }`;
    return (await this.ask(query, { input: { id: post.id, ...changes } })).updatePost.post;
  }

  /** `react`, `unreact`, `repost` or `undoRepost`. It gives the fields of the answer's post. */
  async mark(mutation, post, { kind, fields = 'id' } = {}) {
    const query = `mutation ($id: ID!) { result: ${mutation}(postId: $id${kind ? `, kind: "${kind}"` : ''}) { post { ${fields} } } }`;
    return (await this.ask(query, { id: post.id })).result.post;
  }

  async vote(post, options, fields = 'id') {
    const query = `mutation ($id: ID!, $options: [Int!]!) { vote(postId: $id, options: $options) { post { ${fields} } } }`;
    return (await this.ask(query, { id: post.id, options })).vote.post;
  }

  setCloseFriend(other, close = true) {
    const query =
      'mutation ($id: ID!, $close: Boolean!) { setCloseFriend(userId: $id, close: $close) { user { relationship { closeFriend } } } }';
    return this.ask(query, { id: other.id, close });
  }

  async viewPost(post, fields = 'text') {
    return (await this.ask(`query ($id: ID!) { post(id: $id) { ${fields} } }`, { id: post.id })).post;
  }

  /** The edges of all pages of a list. `selection` has `LIST(…)` for the list's arguments and selection. */
  async edges(selection, edge, first = 7) {
    // With its ids as variables, the server need not plan or compile the query again for each account, post or space.
    const ids = {};
    const general = selection.replaceAll(/\b(id|spaceId|authorId): "(\w+)"/g, (_all, name, id) => {
      const variable = `id${Object.keys(ids).length}`;
      ids[variable] = id;
      return `${name}: $${variable}`;
    });
    const declared = Object.keys(ids).map((variable) => `, $${variable}: ID!`);
    const query = `query ($first: Int, $after: String${declared.join('')}) { ${general.replace(
      /(\w+) LIST\((.*?)\)/,
      `list: $1($2 first: $$first, after: $$after) { edges { ${edge} } pageInfo { hasNextPage endCursor } }`,
    )} }`;
    const listIn = (data) => data && ('list' in data ? data.list : listIn(Object.values(data)[0]));
    const none = { edges: [], pageInfo: {} };
    return (await allPages(async (page) => listIn(await this.ask(query, { ...ids, ...page })) ?? none, first))
      .edges;
  }

  /** A whole list of posts, as their texts. A repost reads "TEXT via HANDLE". */
  async entries(selection, first) {
    return (await this.edges(selection, ENTRY, first)).map(entryText);
  }

  /** A whole list of accounts, as their handles. */
  async people(selection, first) {
    return (await this.edges(selection, 'node { handle }', first)).map(({ node }) => node.handle);
  }

  deletePost(post) {
    return this.ask('mutation ($id: ID!) { deletePost(id: $id) { deletedId } }', { id: post.id });
  }

  deleteAccount() {
    return this.ask('mutation { deleteAccount { deletedId } }');
  }

  suspend(other, suspended = true) {
    return this.ask(
      'mutation ($id: ID!, $suspended: Boolean!) { setSuspended(userId: $id, suspended: $suspended) { user { id } } }',
      { id: other.id, suspended },
    );
  }

  /** `muteWord`, or with `until` false `unmuteWord`. It gives the words that are then muted. */
  async muteWord(text, until) {
    const query =
      until === false
        ? 'mutation ($text: String!) { result: unmuteWord(text: $text) { mutedWords { text until } } }'
        : 'mutation ($text: String!, $until: DateTime) { result: muteWord(text: $text, until: $until) { mutedWords { text until } } }';
    return (await this.ask(query, { text, until })).result.mutedWords;
  }

  async makeList(name, ...members) {
    const query = 'mutation ($name: String!) { createUserList(name: $name) { list { id name } } }';
    const { list } = (await this.ask(query, { name })).createUserList;
    for (const member of members) await this.onList('addToUserList', list, member);
    return list;
  }

  /** `addToUserList` or `removeFromUserList`. */
  onList(mutation, list, member) {
    return this.ask(`mutation { ${mutation}(id: "${list.id}", userId: "${member.id}") { list { id } } }`);
  }

  /** Without settings it is a club: MEMBERS, MEMBERS, REQUEST and not listed. */
  async makeSpace(name, settings = {}, clientId) {
    const query =
      'mutation ($input: SpaceInput!, $clientId: String) { createSpace(input: $input, clientId: $clientId) { space { id name } } }';
    return (await this.ask(query, { input: { name, ...settings }, clientId })).createSpace.space;
  }

  async updateSpace(space, input, fields = 'id') {
    const query = `mutation ($id: ID!, $input: SpaceInput!) { updateSpace(id: $id, input: $input) { space { ${fields} } } }`;
    return (await this.ask(query, { id: space.id, input })).updateSpace.space;
  }

  deleteSpace(space) {
    return this.ask('mutation ($id: ID!) { deleteSpace(id: $id) { deletedId } }', { id: space.id });
  }

  /** These three give the caller's membership afterwards, or null if the space is hidden. */
  async join(space, inHomeFeed = true) {
    const query = `mutation ($id: ID!, $inHomeFeed: Boolean) { joinSpace(id: $id, inHomeFeed: $inHomeFeed) { ${MEMBERSHIP} } }`;
    return (await this.ask(query, { id: space.id, inHomeFeed })).joinSpace.space?.membership ?? null;
  }

  async leave(space) {
    const query = `mutation ($id: ID!) { leaveSpace(id: $id) { ${MEMBERSHIP} } }`;
    return (await this.ask(query, { id: space.id })).leaveSpace.space?.membership ?? null;
  }

  async setMembership(space, other, { state, role }) {
    const query = `mutation ($id: ID!, $userId: ID!, $state: MembershipState, $role: SpaceRole) {
      setMembership(spaceId: $id, userId: $userId, state: $state, role: $role) { ${MEMBERSHIP} } }`;
    const { setMembership } = await this.ask(query, { id: space.id, userId: other.id, state, role });
    return setMembership.space?.membership ?? null;
  }

  postIn(space, text, more = {}) {
    return this.post(text, { spaceIds: [space.id], ...more });
  }

  takeOut(space, post) {
    return this.ask(`mutation { removeFromSpace(spaceId: "${space.id}", postId: "${post.id}") { postId } }`);
  }

  /** With no space it is on the caller's profile. */
  pin(post, space, isPinned = true) {
    const query =
      'mutation ($id: ID!, $spaceId: ID, $isPinned: Boolean!) { setPinned(postId: $id, spaceId: $spaceId, isPinned: $isPinned) { postId } }';
    return this.ask(query, { id: post.id, spaceId: space?.id, isPinned });
  }

  async viewSpace(space, fields = 'name') {
    return (await this.ask(`query ($id: ID!) { space(id: $id) { ${fields} } }`, { id: space.id })).space;
  }

  /** `followTag`, or with `isFollowed` false `unfollowTag`. It gives the tags that are then followed. */
  async followTag(name, isFollowed = true) {
    const query = `mutation ($name: String!) { result: ${isFollowed ? '' : 'un'}followTag(name: $name) { followedTags } }`;
    return (await this.ask(query, { name })).result.followedTags;
  }

  /** The target of these is a post, a space or an account. */
  report(target, reason = 'spam', text) {
    const query =
      'mutation ($id: ID!, $reason: String!, $text: String) { report(targetId: $id, reason: $reason, text: $text) { targetId } }';
    return this.ask(query, { id: target.id, reason, text });
  }

  /** An action that needs a reason gets `spam`, unless `more` has another. */
  decide(target, action, more = {}) {
    const reason = ['LIMIT', 'REMOVE', 'SUSPEND'].includes(action) ? 'spam' : undefined;
    const query = 'mutation ($input: DecisionInput!) { decide(input: $input) { targetId } }';
    return this.ask(query, { input: { targetId: target.id, action, reason, ...more } });
  }

  appeal(target, text = 'Please look again') {
    const query = 'mutation ($id: ID!, $text: String!) { appeal(targetId: $id, text: $text) { targetId } }';
    return this.ask(query, { id: target.id, text });
  }

  setServerData(target, data) {
    const query =
      'mutation ($id: ID!, $data: JSON) { setServerData(targetId: $id, data: $data) { targetId } }';
    return this.ask(query, { id: target.id, data });
  }

  /** The same fields of whichever sort of node the target is. */
  async viewNode(target, fields) {
    const each = ['Post', 'User', 'Space'].map((type) => `... on ${type} { ${fields} }`).join(' ');
    return (await this.ask(`query ($id: ID!) { node(id: $id) { ${each} } }`, { id: target.id })).node;
  }

  erase(other) {
    return this.ask('mutation ($id: ID!) { eraseAccount(userId: $id) { deletedId } }', { id: other.id });
  }

  async feed(variables = {}) {
    const query = `query ($first: Int, $after: String, $order: FeedOrder) { feed(first: $first, after: $after, order: $order) { headCursor ${POST_PAGE} } }`;
    return (await this.ask(query, variables)).feed;
  }

  async wholeFeed(first = 7) {
    return texts(await allPages((page) => this.feed(page), first));
  }

  async view(other, fields) {
    return (await this.ask(`query ($id: ID!) { user(id: $id) { ${fields} } }`, { id: other.id })).user;
  }

  async page(other, list, variables = {}) {
    const query = `query ($id: ID!, $first: Int, $after: String) { user(id: $id) { list: ${list}(first: $first, after: $after) { ${list === 'posts' ? POST_PAGE : USER_PAGE} } } }`;
    return (await this.ask(query, { id: other.id, ...variables })).user?.list ?? null;
  }

  async list(other, list, first = 7) {
    return handles(await allPages((page) => this.page(other, list, page), first));
  }
}
