import { badInput, checkText } from '@fanline/platform';
import type { Account } from './account.ts';

export const HANDLE = /^\w{1,30}$/;
const PROFILE_LIMITS = { displayName: 64, bio: 500, avatarId: 256 } as const;

type Editable = Pick<Account, 'handle' | 'displayName' | 'bio' | 'avatarId' | 'isPrivate'>;
export type ProfileInput = { [Field in keyof Editable]?: Editable[Field] | null };

export function checkHandle(handle: string): string {
  if (!HANDLE.test(handle)) throw badInput('handle', 'must be 1 to 30 of A-Z, a-z, 0-9 and _');
  return handle;
}

export function checkMediaId(field: string, id: string): string {
  if (id === '') throw badInput(field, 'must not be empty');
  // No spelling of a dot segment keeps a URL under its base.
  if (id.split('/').some((part) => part === '.' || part === '..'))
    throw badInput(field, 'must not hold . or .. as a path part');
  return checkText(field, id, PROFILE_LIMITS.avatarId);
}

function notNull<Value>(field: string, value: Value | null): Value {
  if (value === null) throw badInput(field, 'cannot be null');
  return value;
}

/** The fields that were given, checked. */
export function checkProfile({
  handle,
  displayName,
  bio,
  avatarId,
  isPrivate,
}: ProfileInput): Partial<Editable> {
  return {
    ...(handle !== undefined && { handle: checkHandle(notNull('handle', handle)) }),
    ...(displayName !== undefined && {
      displayName: checkText('displayName', notNull('displayName', displayName), PROFILE_LIMITS.displayName),
    }),
    ...(bio !== undefined && { bio: bio && checkText('bio', bio, PROFILE_LIMITS.bio) }),
    ...(avatarId !== undefined && {
      avatarId: avatarId === null ? null : checkMediaId('avatarId', avatarId),
    }),
    ...(isPrivate !== undefined && { isPrivate: notNull('isPrivate', isPrivate) }),
  };
}
