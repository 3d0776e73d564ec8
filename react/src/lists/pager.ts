import type { ApolloClient, DocumentNode, OperationVariables } from '@apollo/client';
import { problemOf, type Problem } from '../problem.ts';
import { toPagedQuery } from './paged-query.ts';

/** Reading a list again takes a request for each page, so a longer one is cut. */
const MOST_PAGES_REREAD = 10;
/** Two queries that keep overwriting each other's fields would otherwise be read again without end. */
const LEAST_MS_BETWEEN_REPAIRS = 10_000;

export interface Connection<Edge> {
  edges: readonly Edge[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface ListDescription<Data> {
  query: DocumentNode;
  variables: OperationVariables;
  list: (data: Data) => Connection<{ node: unknown }> | null | undefined;
  /** A feed stays as it is when its screen opens again. Any other list is read again then. */
  isFeed: boolean;
}

/** `refresh` reads the first page, `reread` as much as the list holds, and `more` the next page. */
type Read = 'refresh' | 'reread' | 'more';

export interface PagerState<Data> {
  data?: Data;
  reading?: Read;
  failure?: { read: Read; problem: Problem };
}

interface Page<Data> {
  data: Data;
  variables: OperationVariables;
}

/** One list of one client. It has one read at a time: a newer one overtakes the one in flight, whose answer is dropped. */
export class Pager<Data> {
  readonly field: string;
  state: PagerState<Data> = {};
  readonly #query: DocumentNode;
  readonly #listeners = new Set<() => void>();
  #stopWatching?: () => void;
  #turn = 0;
  #repairedAt = -Infinity;
  #latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: ApolloClient,
    private readonly description: ListDescription<Data>,
  ) {
    const { document, field } = toPagedQuery(description.query, description.variables);
    this.#query = client.cache.transformDocument(document);
    this.field = field;
  }

  /** Takes in what has changed in the cache while no screen showed the list. */
  wake(): this {
    if (this.#listeners.size === 0) this.state = { ...this.state, data: this.#cached() };
    return this;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    if (this.#listeners.size === 1) this.#open();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#stopWatching?.();
    };
  };

  readonly refresh = (): Promise<void> => this.#start('refresh');

  readonly loadMore = (): Promise<void> => {
    const { reading, failure } = this.state;
    if (reading || !this.#list()?.pageInfo.hasNextPage) return this.#latest;
    if (failure) return this.#start(failure.read);
    return this.#start(this.#cached() ? 'more' : 'reread');
  };

  readonly retry = (): Promise<void> => {
    const { failure } = this.state;
    if (!failure) return this.#latest;
    return this.#start(failure.problem.code === 'EXPIRED_CURSOR' ? 'refresh' : failure.read);
  };

  /** The list has changed on the server. A feed is read at once even if it is not shown, to be right on the way back. */
  async reread(): Promise<void> {
    const isShown = this.#listeners.size > 0;
    if (!isShown && !this.description.isFeed && !this.state.reading) return;
    const read = this.#start(this.state.reading === 'refresh' ? 'refresh' : 'reread');
    if (isShown) await read;
  }

  /** A read that began before a write could put the old values back into the cache. */
  restartRead(): void {
    const { reading } = this.state;
    if (reading) void this.#start(reading);
  }

  /** The server answers again after an outage. */
  catchUp(): void {
    if (this.#listeners.size > 0) this.#readIfDue();
  }

  #open(): void {
    const { variables } = this.description;
    this.#stopWatching = this.client.cache.watch<Data>({
      query: this.#query,
      variables,
      optimistic: true,
      immediate: true,
      callback: ({ complete, result }) => (complete ? this.#set({ data: result }) : this.#repair()),
    });
    this.#readIfDue();
  }

  /** Another query has written less than this one needs, or the app has evicted a part. The last whole list stays on screen. */
  #repair(): void {
    const { data, reading, failure } = this.state;
    if (!data || reading || failure || Date.now() - this.#repairedAt < LEAST_MS_BETWEEN_REPAIRS) return;
    this.#repairedAt = Date.now();
    void this.#start('reread');
  }

  #readIfDue(): void {
    const { data, reading, failure } = this.state;
    if (reading) return;
    if (!data || !this.description.isFeed) void this.#start('reread');
    else if (failure && failure.problem.code !== 'EXPIRED_CURSOR') void this.retry();
  }

  #cached(): Data | undefined {
    const { variables } = this.description;
    return (
      this.client.cache.readQuery<Data>({ query: this.#query, variables, optimistic: true }) ?? undefined
    );
  }

  #list(): Connection<unknown> | null | undefined {
    return this.state.data && this.description.list(this.state.data);
  }

  #set(changes: PagerState<Data>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.#listeners) listener();
  }

  #start(read: Read): Promise<void> {
    const turn = ++this.#turn;
    const isOvertaken = (): boolean => turn !== this.#turn;
    this.#set({ reading: read, failure: undefined });
    this.#latest = this.#fetchPages(read, isOvertaken)
      .then((pages) => (isOvertaken() ? undefined : this.#store(pages)))
      .catch((error: unknown) => {
        if (!isOvertaken()) this.#set({ reading: undefined, failure: { read, problem: problemOf(error) } });
      })
      .then(() => (isOvertaken() ? this.#latest : undefined));
    return this.#latest;
  }

  async #fetchPages(read: Read, isOvertaken: () => boolean): Promise<Page<Data>[]> {
    const pages: Page<Data>[] = [];
    let after = read === 'more' ? this.#list()?.pageInfo.endCursor : undefined;
    let missing = read === 'reread' ? (this.#list()?.edges.length ?? 0) : 0;
    do {
      const page = await this.#fetchPage(after);
      const list = this.description.list(page.data);
      pages.push(page);
      missing -= list?.edges.length ?? 0;
      after = list?.pageInfo.hasNextPage ? list.pageInfo.endCursor : undefined;
    } while (after && missing > 0 && pages.length < MOST_PAGES_REREAD && !isOvertaken());
    return pages;
  }

  async #fetchPage(after?: string | null): Promise<Page<Data>> {
    const variables = { ...this.description.variables, ...(after && { after, isLaterPage: true }) };
    const { data, error } = await this.client.query<Data>({
      query: this.#query,
      variables,
      fetchPolicy: 'no-cache',
      errorPolicy: 'all',
      // A read that follows a write must not share the answer to one that began before it.
      context: { queryDeduplication: false },
    });
    // A failed field, as of an added subgraph that is down, is only null. A failed row would be a gap.
    if (!data || (error && !this.description.list(data)?.edges.every(({ node }) => node))) throw error;
    return { data, variables };
  }

  /** All pages go in at once, so that the screen never shows a list that is shorter for a moment. */
  #store(pages: Page<Data>[]): void {
    const query = this.#query;
    this.client.cache.batch({
      update(cache) {
        for (const page of pages) cache.writeQuery({ query, ...page });
      },
    });
    const data = this.#cached();
    if (!data)
      throw new Error(`The cache cannot hold ${this.field}: select the id of every object that has one`);
    this.#set({ data, reading: undefined });
  }
}
