import { BehaviorSubject } from 'rxjs';
import type { Problem } from '../problem.ts';
import type { PostChanges } from './content.ts';

export interface Draft extends PostChanges {
  text: string;
}

/** A draft that has been sent, and may or may not have become a post. */
export interface Attempt {
  clientId: string;
  /** Each content that has been sent under that id, as JSON. */
  contents: string[];
}

export interface DraftState {
  draft: Draft;
  attempt?: Attempt;
  isSending?: boolean;
  error?: Problem;
}

export interface DraftStorage {
  /** Such as `sessionStorage`. */
  storage: {
    getItem(key: string): string | null;
    setItem(key: string, value: string): void;
    removeItem(key: string): void;
  };
  /** Tells this account's drafts from those of others who sign in on the device. */
  account: string;
}

const NO_DRAFT: DraftState = { draft: { text: '' } };

/** The audience stays, so that the next post never reaches more people than the author last chose. */
export const emptied = ({ draft: { audience } }: DraftState): DraftState =>
  audience && audience !== 'PUBLIC' ? { draft: { text: '', audience } } : NO_DRAFT;

const hasAttachment = ({ mediaIds, data }: Draft): boolean => Boolean(mediaIds?.length || data);

/** The draft has been emptied, or all of it was selected and a key was typed over it. */
function isStartedAgain(before: Draft, after: Draft): boolean {
  if (hasAttachment(after)) return false;
  if (after.text === '') return before.text !== '' || hasAttachment(before);
  return Array.from(after.text).length === 1 && Array.from(before.text).length > 2;
}

/** Someone who starts again is writing another post, which must not replace an attempt that did arrive. */
export function changed({ draft: before, attempt }: DraftState, changes: Partial<Draft>): DraftState {
  const draft = { ...before, ...changes };
  return { draft, attempt: isStartedAgain(before, draft) ? undefined : attempt };
}

/** A storage that is full, forbidden or damaged only costs the draft its life across a reload. */
function ifStorageWorks<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** One client's drafts. They outlast their screens, and with a storage also a reload. */
export class Drafts {
  readonly #byName = new Map<string, BehaviorSubject<DraftState>>();

  constructor(private readonly kept?: DraftStorage) {}

  named(name: string): BehaviorSubject<DraftState> {
    const state = this.#byName.get(name) ?? this.#load(name);
    this.#byName.set(name, state);
    return state;
  }

  #load(name: string): BehaviorSubject<DraftState> {
    if (!this.kept) return new BehaviorSubject(NO_DRAFT);
    const { storage, account } = this.kept;
    const key = `fanline-draft:${account}:${name}`;
    const stored = ifStorageWorks(() => JSON.parse(storage.getItem(key) ?? 'null') as DraftState | null);
    const state = new BehaviorSubject(typeof stored?.draft?.text === 'string' ? stored : NO_DRAFT);
    state.subscribe(({ draft, attempt }) =>
      ifStorageWorks(() =>
        draft === NO_DRAFT.draft
          ? storage.removeItem(key)
          : storage.setItem(key, JSON.stringify({ draft, attempt })),
      ),
    );
    return state;
  }
}
