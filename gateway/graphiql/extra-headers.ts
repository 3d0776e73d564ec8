// Headers besides the caller's, such as X-Request-Id or a proxy's key. Any may be a secret, so they live only here.
const CALLER_HEADERS = ['authorization', 'fanline-subject'];

let current: Record<string, string> = {};

export const extraHeaders = (): Record<string, string> => current;

function parseLine(line: string): [string, string] {
  const [, name, value = ''] = /^([\w!#$%&'*+.^`|~-]+): *([ -~]*)$/.exec(line) ?? [];
  if (!name) throw new Error('Write each header on a line of its own, as Name: value, in ASCII.');
  if (CALLER_HEADERS.includes(name.toLowerCase()))
    throw new Error(`${name} names the caller, so it is set by the token's fields in the top bar.`);
  if (!new Request(location.href, { headers: [[name, value]] }).headers.has(name))
    throw new Error(`A browser does not let a page set ${name}.`);
  return [name, value];
}

/** Takes lines of `Name: value`. If one cannot be sent, it throws a sentence and keeps the earlier headers. */
export function setExtraHeaders(text: string): void {
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  current = Object.fromEntries(new Headers(lines.map(parseLine)));
}
