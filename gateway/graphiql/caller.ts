// Whom the page calls as, and the headers that say so.
import { extraHeaders } from './extra-headers.ts';

export type Caller =
  | { kind: 'account'; subject: string }
  | { kind: 'staff' }
  | { kind: 'nobody' }
  /** `actAs` is the subject for which a service key acts. */
  | { kind: 'token'; token: string; actAs: string };

/** Only `fanline dev` signs tokens for a page. */
export const OFFERS_TOKENS = document.getElementById('graphiql')?.dataset.offersTokens === 'true';

export const FIRST_ACCOUNT: Caller = { kind: 'account', subject: 'demo_1' };
export const NO_TOKEN: Caller = { kind: 'token', token: '', actAs: '' };

const KEY = 'fanline:caller';

/** A browser tab keeps its own choice, and a new one starts with the latest. A pasted token is never stored. */
export function rememberCaller(caller: Caller, stores: Storage[] = [sessionStorage, localStorage]): void {
  for (const store of stores) store.setItem(KEY, JSON.stringify(caller.kind === 'token' ? NO_TOKEN : caller));
}

export function recallCaller(): Caller {
  if (!OFFERS_TOKENS) return NO_TOKEN;
  const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  const caller = stored ? (JSON.parse(stored) as Caller) : FIRST_ACCOUNT;
  rememberCaller(caller, [sessionStorage]);
  return caller;
}

/** GraphiQL prints an error's stack, which would bury the sentence. */
export const plainError = (message: string): Error => Object.assign(new Error(message), { stack: undefined });

export const reach = (url: RequestInfo | URL, options?: RequestInit): Promise<Response> =>
  fetch(url, options).catch(() => {
    throw plainError('The server cannot be reached. Is it running?');
  });

export async function askForToken(who: Record<string, string>): Promise<{ subject: string; token: string }> {
  const response = await reach(`dev/token?${new URLSearchParams(who)}`);
  if (response.status === 404) throw plainError('This server no longer hands out tokens. Reload the page.');
  const answer = (await response.json()) as { subject: string; token: string; message: string };
  if (!response.ok) throw plainError(answer.message);
  return answer;
}

/** A token is signed anew for each request, so that it outlives neither its expiry nor a reset of the data. */
async function credentialsOf(caller: Caller): Promise<Record<string, string>> {
  if (caller.kind === 'nobody') return {};
  if (caller.kind !== 'token') {
    const { token } = await askForToken(
      caller.kind === 'staff' ? { staff: '' } : { subject: caller.subject },
    );
    return { authorization: `Bearer ${token}` };
  }
  if (caller.token === '') return {};
  if (/[^!-~]/.test(caller.token))
    throw plainError('That is no token: it has a space or a special character.');
  return {
    authorization: `Bearer ${caller.token}`,
    ...(caller.actAs && { 'fanline-subject': encodeURIComponent(caller.actAs) }),
  };
}

export const headersOf = async (caller: Caller): Promise<Record<string, string>> => ({
  ...extraHeaders(),
  ...(await credentialsOf(caller)),
});
