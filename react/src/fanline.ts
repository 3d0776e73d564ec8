import { ApolloClient, InMemoryCache, type OperationVariables, type TypePolicies } from '@apollo/client';
import { FanlineLink, type LinkOptions } from './link/link.ts';
import { Pagers } from './lists/pagers.ts';
import { possibleTypes, typePolicies } from './policies.ts';
import { Drafts, type DraftStorage } from './writes/drafts.ts';
import { Writer, type Write } from './writes/writer.ts';

export interface FanlineOptions extends LinkOptions {
  /** Added to Fanline's own, for the types and lists of your subgraph. */
  typePolicies?: TypePolicies;
  /** Where drafts last through a reload. Without it they are in memory. */
  drafts?: DraftStorage;
  /** Apollo Client's own options of these names. */
  apollo?: Pick<ApolloClient.Options, 'devtools' | 'clientAwareness'>;
}

/** One account's connection to Fanline. What its cache holds depends on who asked, so make another when the account changes. */
export class Fanline {
  /** For your own queries. It shares its cache with the hooks. */
  readonly client: ApolloClient;
  readonly link: FanlineLink;
  /** For the hooks. */
  readonly pagers: Pagers;
  /** For the hooks. */
  readonly drafts: Drafts;
  readonly #writer: Writer;

  constructor(options: FanlineOptions) {
    const cache = new InMemoryCache({ possibleTypes, typePolicies });
    cache.policies.addTypePolicies(options.typePolicies ?? {});
    this.link = new FanlineLink(options);
    this.client = new ApolloClient({ ...options.apollo, link: this.link, cache });
    this.pagers = new Pagers(this.client);
    this.drafts = new Drafts(options.drafts);
    this.#writer = new Writer(this.client, this.pagers);
    this.link.recoveries.subscribe(() => {
      this.pagers.catchUp();
      // A query that fails again shows its own error.
      this.client.refetchQueries({ include: 'active' }).catch(() => {});
    });
  }

  /** Sends a mutation as the hooks do: in turn, and again after a passing failure. It rejects with a `Problem`. */
  write<Data, Variables extends OperationVariables>(write: Write<Data, Variables>): Promise<Data> {
    return this.#writer.write(write);
  }

  /** Reads the lists of these fields again, as far as they were loaded. For a change that your backend has made. */
  reread(fields: readonly string[]): Promise<void> {
    return this.pagers.afterWrite(fields);
  }

  /** Closes the socket, and sends nothing more. Call it when the account signs out or changes. */
  close(): void {
    this.link.close();
  }
}
