import { badInput, foldCase, type Config } from '@fanline/platform';

const ASCII_HANDLE = /^\w{1,30}$/;
// It needs more than dots and dashes, since `..` is no name in an address. A mark cannot come first, where it would
// join the @. Some letters and marks are invisible, and would make two handles look alike.
const WIDE_HANDLE = /^(?![.-]+$|\p{M})(?:(?!\p{Default_Ignorable_Code_Point})[\p{L}\p{M}\p{Nd}_.-]){1,64}$/u;
const WIDE_RULE = '1 to 64 visible letters, marks, digits, _, . and -';

/** People often write a handle with an @ before it. */
export const withoutAt = (handle: string): string => handle.replace(/^@/, '');

export const handleKey = (handle: string): string => `h:${foldCase(handle)}`;

/** Whether a handle can start with the text. Lookups ignore HANDLES, since an account keeps its handle if that changes. */
export const mayStartHandle = (text: string): boolean => /^[\p{L}\p{M}\p{Nd}_.-]{0,256}$/u.test(text);

/** The handle of an account that was given none. It says nothing of the subject. */
export const handleFromId = (id: bigint): string => `user_${id.toString(16)}`;

export function checkHandle(handle: string, handles: Config['HANDLES']): string {
  if ((handles === 'wide' ? WIDE_HANDLE : ASCII_HANDLE).test(handle)) return handle;
  throw badInput(
    'handle',
    handles === 'wide'
      ? `must be ${WIDE_RULE}`
      : `must be 1 to 30 of A-Z, a-z, 0-9 and _; the setting HANDLES=wide allows ${WIDE_RULE}`,
  );
}
