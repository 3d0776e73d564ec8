// Others can read `data`, so `--extra-columns` must not carry a password or an address into it.
import { jsonIn } from '../cells.ts';
import { plain } from './hiding-columns.ts';

const SECRET_NAME =
  /passw|pwd|secret|token|salt|hash$|apikey|privatekey|email|phone|^ssn|ssn$|birth|^dob$|^ip$|ipaddr|(last|login|signin|signup)ip$/;

export const looksSecret = (name: string): boolean => SECRET_NAME.test(plain(name));

/** The name of the first field that looks secret, at any depth of a cell's JSON. */
export function findSecretField(cell: unknown): string | undefined {
  const values = [jsonIn(cell)];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const [name, inner] of Object.entries(value)) {
      if (looksSecret(name)) return name;
      values.push(jsonIn(inner));
    }
  }
  return undefined;
}
