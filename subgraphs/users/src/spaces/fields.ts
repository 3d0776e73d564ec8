import { badInput, checkData, checkKind, checkName, checkText, contentOf, Refusal } from '@fanline/platform';
import { checkMediaId } from '../accounts/media.ts';
import type { Space } from '../visibility/spaces.ts';

export interface SpaceField {
  type: 'text' | 'json' | 'boolean';
  /** Its value in a new space that is not given one, and in a deleted space. If that is null, the field may be cleared. */
  initial: string | boolean | null;
  /** Returns the value to store. */
  check?(value: unknown): string;
  /** For a setting: its values, from the one that lets most people in. */
  widestFirst?: (string | boolean)[];
  /** Other names for its column in an imported file. */
  headers?: string;
}

/** The fields that an owner edits. Checking, deleting, import and export all follow this table. */
export const SPACE_FIELDS = {
  name: {
    type: 'text',
    headers: 'title',
    initial: '',
    check: (name: string) => checkName('name', name, 200),
  },
  kind: { type: 'text', initial: 'space', check: (kind: string) => checkKind('kind', kind) },
  about: {
    type: 'text',
    headers: 'description',
    initial: null,
    check: (about: string) => checkText('about', about, 2048),
  },
  avatarId: { type: 'text', initial: null, check: (id: string) => checkMediaId('avatarId', id) },
  data: { type: 'json', initial: null, check: (data) => checkData('data', data) },
  reading: { type: 'text', initial: 'MEMBERS', widestFirst: ['EVERYONE', 'MEMBERS'] },
  posting: { type: 'text', initial: 'MEMBERS', widestFirst: ['EVERYONE', 'MEMBERS', 'MODERATORS'] },
  joining: { type: 'text', initial: 'REQUEST', widestFirst: ['OPEN', 'REQUEST', 'INVITE'] },
  isListed: { type: 'boolean', initial: false, widestFirst: [true, false] },
} satisfies Partial<Record<keyof Space, SpaceField>>;

export type SpaceFields = Pick<Space, keyof typeof SPACE_FIELDS>;
export type SpaceInput = { [Name in keyof SpaceFields]?: unknown };

export const SPACE_FIELD_LIST = Object.entries(SPACE_FIELDS) as [keyof SpaceFields, SpaceField][];

export const INITIAL_FIELDS = Object.fromEntries(
  SPACE_FIELD_LIST.map(([name, { initial }]) => [name, initial]),
) as SpaceFields;

/** Returns the fields that were given, as they are stored. Null for a field that cannot be cleared counts as left out. */
export function checkSpaceFields(input: SpaceInput): Partial<SpaceFields> {
  const given = SPACE_FIELD_LIST.flatMap(([name, field]) => {
    const value = input[name];
    if (value === undefined || (value === null && field.initial !== null)) return [];
    return [[name, value !== null && field.check ? field.check(value) : value]];
  });
  return Object.fromEntries(given) as Partial<SpaceFields>;
}

export function fieldsOfNewSpace(given: Partial<SpaceFields>): SpaceFields {
  if (given.name === undefined) throw badInput('name', 'must be given for a new space');
  return { ...INITIAL_FIELDS, ...given };
}

/** What was written for members must not become readable by anyone, with or without a click on "join". */
export function refuseOpening(before: Space, { reading, joining }: Partial<SpaceFields>): void {
  const field =
    reading === 'EVERYONE' ? 'reading' : joining === 'OPEN' && before.joining !== 'OPEN' && 'joining';
  if (field && before.reading === 'MEMBERS' && before.hasPosts)
    throw new Refusal(
      'FORBIDDEN',
      `${field} cannot be opened to everyone once a space for members has had posts`,
      { field },
    );
}

export const checkSpaceKey = (key: string): string => checkName('key', key, 256);

export function isKey(key: string): boolean {
  try {
    return checkSpaceKey(key) === key;
  } catch {
    return false;
  }
}

/** As the check and a case show it. */
export const contentOfSpace = (fields: SpaceFields): Record<string, unknown> =>
  contentOf(SPACE_FIELD_LIST, fields);

/** Whether the changes only clear fields and let fewer people in. */
export const onlyTakesBack = (before: Space, changes: Partial<SpaceFields>): boolean =>
  SPACE_FIELD_LIST.every(([name, { widestFirst }]) => {
    const value = changes[name];
    if (value == null || value === '' || value === before[name]) return true;
    return (
      widestFirst !== undefined &&
      widestFirst.indexOf(value) > widestFirst.indexOf(before[name] as typeof value)
    );
  });
