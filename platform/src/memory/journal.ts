// The journal tells every process which shared rows have changed. A transaction names them in one entry, under its own number.
import type { Call, Statement } from '../postgres/statement.ts';

/** A shared row's name in the journal: its topic, such as `post`, a space, and its key. */
export type RowName = `${string} ${string}`;

export const EVERYTHING = '*';

// A restored entry may have this transaction's number. The entry then stands for everything.
export const insertEntrySql = (keys: string): string =>
  `INSERT INTO journal (keys) VALUES (${keys}) ON CONFLICT (tx) DO UPDATE SET keys = DEFAULT`;

/** For a transaction that changes too many rows to name. */
export const JOURNAL_EVERYTHING_SQL = insertEntrySql('DEFAULT');

export const insertEntry: Statement<never> = { name: 'write-journal', text: insertEntrySql('$1') };

/** Must commit together with the change. */
export const journalCall = (changed: RowName[]): Call => [insertEntry, changed];
