/** The plurals in what an import or an export counts, each with its singular. The first that fits is changed. */
const SINGULARS: [RegExp, string][] = [
  [/^who are no followers/, 'who is no follower'],
  [/^that have/, 'that has'],
  [/^of deleted posts/, 'of a deleted post'],
  [/^replies to missing posts/, 'reply to a missing post'],
  [/^((?:bad |direct |earlier )?[\w-]+[^s ])s\b/, '$1'],
];

/** A number with what it counts, which is given in the plural: "1 account created". */
export function counted(number: number, what: string): string {
  const singular = number === 1 && SINGULARS.find(([plural]) => plural.test(what));
  return `${number.toLocaleString('en')} ${singular ? what.replace(...singular) : what}`;
}
