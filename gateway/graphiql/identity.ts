// What the server says of the caller. The page shows that, and not what it has asked to be.
import { headersOf, reach, type Caller } from './caller.ts';

export const ENDPOINT = location.origin + location.pathname;

export interface Identity {
  text: string;
  isProblem: boolean;
}

interface Answer<Data> {
  data?: Data;
  errors?: { message: string }[];
}

interface Who {
  caller: { subject: string | null; isStaff: boolean; isService: boolean } | null;
  me: { handle: string; isSuspended: boolean } | null;
}

async function ask<Data>(
  headers: Record<string, string>,
  query: string,
  variables?: object,
): Promise<Answer<Data>> {
  const response = await reach(ENDPOINT, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  const unreadable = { errors: [{ message: `The server answered with HTTP ${response.status}` }] };
  return response.json().catch(() => unreadable) as Promise<Answer<Data>>;
}

/** `me` is undefined if the account could not be read. */
function inWords({ subject, isStaff, isService }: NonNullable<Who['caller']>, me?: Who['me']): string {
  if (subject === null) return 'Calling as staff, with the service key';
  const account = me && `@${me.handle}${me.isSuspended ? ' (suspended)' : ''}`;
  if (isStaff) return `Calling as staff: ${account ?? subject}`;
  const name =
    account ?? `${subject}, ${me === null ? 'who has no account yet' : 'whose account cannot be read now'}`;
  return `Calling as ${name}${isService ? ', through the service key' : ''}`;
}

export async function identify(caller: Caller): Promise<Identity> {
  try {
    const headers = await headersOf(caller);
    if (!headers.authorization) return { text: 'Signed out', isProblem: false };
    const query = '{ caller { subject isStaff isService } me { handle isSuspended } }';
    const { data, errors } = await ask<Who>(headers, query);
    if (!data?.caller) throw new Error(errors?.[0]?.message);
    return { text: inWords(data.caller, errors ? undefined : data.me), isProblem: false };
  } catch (error) {
    return { text: (error as Error).message, isProblem: true };
  }
}

/** Handles to suggest while a name is typed. There are none if the search fails, and the name still works. */
export async function handlesLike(text: string, caller: Caller): Promise<string[]> {
  type Found = { findUsers: { edges: { node: { handle: string } }[] } | null };
  const query = 'query ($text: String!) { findUsers(text: $text, first: 8) { edges { node { handle } } } }';
  const answer = await headersOf(caller)
    .then((headers) => ask<Found>(headers, query, { text }))
    .catch(() => null);
  return answer?.data?.findUsers?.edges.map(({ node }) => `@${node.handle}`) ?? [];
}
