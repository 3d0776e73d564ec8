import type { ApolloClient } from '@apollo/client';
import { canonicalStringify, print } from '@apollo/client/utilities';
import { Subject } from 'rxjs';
import { Pager, type ListDescription } from './pager.ts';

/** The lists that one client has shown. They outlast their screens, so that going back finds the same pages. */
export class Pagers {
  /** The fields that a write has changed. */
  readonly changes: Subject<readonly string[]> = new Subject();
  readonly #byKey = new Map<string, Pager<never>>();

  constructor(private readonly client: ApolloClient) {}

  of<Data>(description: ListDescription<Data>): Pager<Data> {
    const key = print(description.query) + canonicalStringify(description.variables);
    const pager = this.#byKey.get(key) ?? new Pager<never>(this.client, description);
    this.#byKey.set(key, pager);
    return pager as unknown as Pager<Data>;
  }

  /** Resolves when those of the fields' lists that are on screen have been read again, or have failed. */
  async afterWrite(fields: readonly string[]): Promise<void> {
    this.changes.next(fields);
    const pagers = [...this.#byKey.values()];
    for (const pager of pagers) if (!fields.includes(pager.field)) pager.restartRead();
    await Promise.all(pagers.filter(({ field }) => fields.includes(field)).map((pager) => pager.reread()));
  }

  catchUp(): void {
    for (const pager of this.#byKey.values()) pager.catchUp();
  }
}
