// The kinds of value that settings take. Each parses the text of an environment variable.
import { urlToHttpOptions } from 'node:url';
import { z } from 'zod';

function numberOf(kind: string, form: RegExp, least: number, most: number): z.ZodType<number, string> {
  const error = `must be a ${kind} from ${least} to ${most}`;
  const inRange = z.number().min(least, { error }).max(most, { error });
  return z.string().regex(form, { error }).transform(Number).pipe(inRange);
}

export const whole = (least: number, most = 2 ** 31 - 1): z.ZodType<number, string> =>
  numberOf('whole number', /^\d+$/, least, most);
export const decimal = (least: number, most: number): z.ZodType<number, string> =>
  numberOf('number', /^\d*\.?\d+$/, least, most);
export const onOff = z
  .enum(['on', 'off'], { error: 'must be "on" or "off"' })
  .transform((value) => value === 'on');
export const url = (...schemes: string[]): z.ZodString =>
  z
    .string()
    .refine((value) => URL.canParse(value) && schemes.includes(new URL(value).protocol.slice(0, -1)), {
      error: `must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
    });
export const httpUrl = url('http', 'https');
/** An address of the app's backend, which may hold a user and a password. */
export const backendUrl = httpUrl.refine(
  (value) => {
    try {
      return Boolean(urlToHttpOptions(new URL(value)));
    } catch {
      return !URL.canParse(value);
    }
  },
  { error: 'must have its user and password percent-encoded' },
);
export const listOf = <Item>(item: z.ZodType<Item, string>): z.ZodType<Item[], string> =>
  z
    .string()
    .transform((value) => value.split(',').map((part) => part.trim()))
    .pipe(z.array(item));
