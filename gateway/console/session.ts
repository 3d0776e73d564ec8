import { createContext, use } from 'react';
import { askWith, Failure, type Ask } from './api.ts';
import { spelledOut } from './parts/values.tsx';

/** The credential exists only inside `ask`, in this page's memory. It ends with a reload. */
export interface Session {
  /** As the event log will name whatever this person does. */
  name: string;
  ask: Ask;
}

export const SessionContext = createContext<Session | null>(null);

export const useAsk = (): Ask => (use(SessionContext) as Session).ask;

/** `onRefused` is called if the server stops taking the credential, as when a token expires. */
export async function openSession(typed: string, onRefused: (reason: string) => void): Promise<Session> {
  const credential = typed.trim().replace(/^Bearer +/i, '');
  if (!/^[!-~]+$/.test(credential)) throw new Failure('That is neither a token nor a key.');
  const ask = askWith(credential);
  type Who = { caller: { subject: string | null; isStaff: boolean } };
  const { caller } = await ask<Who>('{ caller { subject isStaff } }');
  const name = spelledOut(caller.subject ?? 'service');
  if (!caller.isStaff) throw new Failure(`That token is for ${name}, who is not staff.`);
  return {
    name,
    ask: <Data>(query: string, variables?: object) =>
      ask<Data>(query, variables).catch((failure: Failure) => {
        if (failure.code === 'UNAUTHENTICATED') onRefused(failure.message);
        throw failure;
      }),
  };
}
