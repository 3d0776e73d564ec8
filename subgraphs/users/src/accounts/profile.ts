import { badInput, checkText } from '@fanline/platform';
import type { Account } from './account.ts';

export const HANDLE = /^\w{1,30}$/;
const MAX_MEDIA_ID = 256;

/** People often write a handle with an @ before it. */
export const withoutAt = (handle: string): string => handle.replace(/^@/, '');

export function checkHandle(handle: string): string {
  if (!HANDLE.test(handle)) throw badInput('handle', 'must be 1 to 30 of A-Z, a-z, 0-9 and _');
  return handle;
}

export function checkMediaId(field: string, id: string): void {
  if (id === '') throw badInput(field, 'must not be empty');
  // A URL with such a part would leave MEDIA_BASE_URL, however the part were encoded.
  if (id.split('/').some((part) => part === '.' || part === '..'))
    throw badInput(field, 'must not hold . or .. as a path part');
  checkText(field, id, MAX_MEDIA_ID);
}

interface ProfileField {
  /** Its value in a deleted account. If that is null, the owner may clear the field too. */
  blank: string | boolean | null;
  check?(value: string): unknown;
  /** Other names for its column in an imported file. */
  headers: string;
}

/** The fields that an owner edits. Checking, erasure, import and export all follow this table. */
export const PROFILE = {
  handle: { blank: '', check: checkHandle, headers: 'username screenname login' },
  displayName: { blank: '', check: (name) => checkText('displayName', name, 64), headers: 'name fullname' },
  bio: { blank: null, check: (bio) => checkText('bio', bio, 500), headers: 'description about note' },
  avatarId: { blank: null, check: (id) => checkMediaId('avatarId', id), headers: 'avatar' },
  isPrivate: { blank: true, headers: 'private protected locked' },
} satisfies Partial<Record<keyof Account, ProfileField>>;

export type Profile = Pick<Account, keyof typeof PROFILE>;
export type ProfileInput = { [Field in keyof Profile]?: Profile[Field] | null };

export const PROFILE_FIELDS = Object.entries(PROFILE) as [keyof Profile, ProfileField][];

export const BLANK_PROFILE = Object.fromEntries(
  PROFILE_FIELDS.map(([name, { blank }]) => [name, blank]),
) as Profile;

/** Returns the fields that were given, or refuses the first bad one. */
export function checkProfile(input: ProfileInput): Partial<Profile> {
  const given = PROFILE_FIELDS.filter(([name]) => input[name] !== undefined);
  for (const [name, field] of given) {
    const value = input[name];
    if (value === null && field.blank !== null) throw badInput(name, 'cannot be null');
    if (typeof value === 'string') field.check?.(value);
  }
  return Object.fromEntries(given.map(([name]) => [name, input[name]]));
}
