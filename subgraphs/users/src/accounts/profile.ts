import {
  badInput,
  checkData,
  checkName,
  checkText,
  contentOf,
  type Config,
  type User,
} from '@fanline/platform';
import { checkHandle } from './handle.ts';
import { checkMediaId } from './media.ts';

/** How strictly a profile is checked. */
export interface ProfileRules extends Pick<Config, 'HANDLES'> {
  /** Set for an export, which must import whole even if today's rules would refuse one of its names. */
  isExport?: boolean;
}

const checkDisplayName = (name: string, { isExport }: ProfileRules): string =>
  (isExport ? checkText : checkName)('displayName', name, 64);

interface ProfileField {
  type: 'text' | 'boolean' | 'json';
  /** Its value in a deleted account. If that is null, the owner may clear the field too. */
  blank: string | boolean | null;
  /** Returns the value to store. */
  check?(value: unknown, rules: ProfileRules): string;
  /** Other names for its column in an imported file. */
  headers?: string;
}

/** The fields that an owner edits. Checking, erasure, import and export all follow this table. */
export const PROFILE = {
  handle: {
    type: 'text',
    blank: '',
    check: (handle: string, { HANDLES, isExport }) => checkHandle(handle, isExport ? 'wide' : HANDLES),
    headers: 'username screenname login',
  },
  displayName: { type: 'text', blank: '', check: checkDisplayName, headers: 'name fullname' },
  bio: {
    type: 'text',
    blank: null,
    check: (bio: string) => checkText('bio', bio, 500),
    headers: 'description about note',
  },
  avatarId: {
    type: 'text',
    blank: null,
    check: (id: string) => checkMediaId('avatarId', id),
    headers: 'avatar',
  },
  isPrivate: { type: 'boolean', blank: true, headers: 'private protected locked' },
  data: { type: 'json', blank: null, check: (data) => checkData('data', data) },
} satisfies Partial<Record<keyof User, ProfileField>>;

export type Profile = Pick<User, keyof typeof PROFILE>;
export type ProfileInput = { [Field in keyof Profile]?: unknown };

export const PROFILE_FIELDS = Object.entries(PROFILE) as [keyof Profile, ProfileField][];

export const BLANK_PROFILE = Object.fromEntries(
  PROFILE_FIELDS.map(([name, { blank }]) => [name, blank]),
) as Profile;

/** Returns the fields that were given, as they are stored, or refuses the first bad one. */
export function checkProfile(input: ProfileInput, rules: ProfileRules): Partial<Profile> {
  const given = PROFILE_FIELDS.filter(([name]) => input[name] !== undefined).map(([name, field]) => {
    const value = input[name];
    if (value === null && field.blank !== null) throw badInput(name, 'cannot be null');
    return [name, value !== null && field.check ? field.check(value, rules) : value];
  });
  return Object.fromEntries(given) as Partial<Profile>;
}

/** For input that may create an account, where null for a field that cannot be cleared means "not given". */
export const withoutUnsetFields = (input: ProfileInput): ProfileInput =>
  Object.fromEntries(
    PROFILE_FIELDS.map(([name, { blank }]) => [
      name,
      blank === null ? input[name] : (input[name] ?? undefined),
    ]),
  );

/** As the check and a case show it. */
export const contentOfProfile = (profile: Partial<Profile>): Record<string, unknown> =>
  contentOf(PROFILE_FIELDS, profile);
