import { expect } from 'vitest';

export const nodes = (connection) => connection?.edges.map((edge) => edge.node) ?? null;
export const texts = (connection) => nodes(connection)?.map((post) => post.text) ?? null;
export const handles = (connection) => nodes(connection)?.map((user) => user.handle) ?? null;

const POST_PAGE = 'edges { cursor node { id text author { handle } } } pageInfo { hasNextPage endCursor }';
export const USER_PAGE = 'edges { node { handle } } pageInfo { hasNextPage endCursor }';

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

/** Someone who calls the gateway, signed in or not. */
export class Client {
  id;
  handle;

  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  async send(query, variables) {
    const response = await fetch(this.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...this.headers },
      body: JSON.stringify({ query, variables }),
    });
    return { status: response.status, ...(await response.json()) };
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
