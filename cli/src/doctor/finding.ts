import { describeError } from '@fanline/platform';

/** One line of `fanline doctor`. A fault keeps Fanline, or a promise of it, from working; advice does not. */
export interface Finding {
  level: 'ok' | 'advice' | 'fault';
  text: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const advice = (text: string): Finding => ({ level: 'advice', text });
export const fault = (text: string): Finding => ({ level: 'fault', text });

/** An error's cause, with what to change if one of the patterns knows it. */
export function faultFrom(error: unknown, remedies: [RegExp, string][] = []): Finding {
  const message = describeError(error).message.replace(/^Redis: /, '');
  const remedy = [...remedies, ...CONNECTION_REMEDIES].find(([pattern]) => pattern.test(message))?.[1];
  return fault(remedy ? `${message}; ${remedy}` : message);
}

const CONNECTION_REMEDIES: [RegExp, string][] = [
  [/altnames|Hostname\/IP/, "use a name or address that the server's certificate lists"],
  [/certificate/i, "put the authority's certificate in a file, and name it in NODE_EXTRA_CA_CERTS"],
  [
    /password|WRONGPASS|NOAUTH|Authorization Violation/i,
    'check the credentials, and percent-encode a password in the address',
  ],
  [
    /ECONNREFUSED|CONNECTION_REFUSED|ENOTFOUND|timeout|TIMEDOUT/i,
    'check the address, and that the server is running',
  ],
];
