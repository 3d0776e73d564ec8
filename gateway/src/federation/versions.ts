// A query that listeners share reads later than their check did, and not as each of them. Meanwhile the post may have been edited
// and hidden from some. So the check and the query both select the fields that can be edited, and the answer goes only to
// listeners whose check has seen the same values.
import { oncePer } from '@fanline/platform';

/** The alias under which both select them. */
export const VERSION = 'fanlineVersion';

/** Those of a type's fields, each written with its own selection, that are among the `selected` names. */
export const selectedOf = (type: string, fields: string[], selected: string[]): string[] =>
  fields.filter((field) => selected.includes(`${type}.${field.split(' ')[0]}`));

/** What was selected under the aliases that start with VERSION, as one text. */
export const versionIn = oncePer((item: object): string =>
  JSON.stringify(Object.entries(item).filter(([alias]) => alias.startsWith(VERSION))),
);

export const withoutVersion = (item: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(item).filter(([alias]) => !alias.startsWith(VERSION)));
