// The tokens behind GraphiQL's picker.
import { backgroundContext, MAX_SUBJECT_LENGTH, signToken, textFault, UsageError } from '@fanline/platform';
import type { Platform } from '@fanline/platform';
import { handleKey, loadAccountByKey, subjectKey } from '@fanline/users';
import { z } from 'zod';

const STAFF_SUBJECT = 'dev_staff';

const name = z.string().refine((text) => text !== '' && !textFault(text, MAX_SUBJECT_LENGTH));
const wanted = z.union([
  z.object({ staff: z.string() }),
  z.object({ subject: name }),
  z.object({ account: name }),
]);

/** `@name` is a handle. Any other name is an account's subject, else its handle, else a subject that has no account yet. */
async function subjectOf(platform: Platform, account: string): Promise<string> {
  const context = backgroundContext(platform, 'dev-token');
  const isHandle = account.startsWith('@');
  const keys = isHandle ? [handleKey(account.slice(1))] : [subjectKey(account), handleKey(account)];
  const found = (await Promise.all(keys.map((key) => loadAccountByKey(context, key)))).find(Boolean);
  if (!found && isHandle) throw new UsageError(`No account has the handle ${account}`);
  return found?.subject ?? account;
}

export async function tokenFor(
  platform: Platform,
  query: unknown,
): Promise<{ subject: string; token: string }> {
  const { data: who } = wanted.safeParse(query);
  if (!who) throw new UsageError('Ask for staff, or name an account or a subject');
  const admin = 'staff' in who;
  const subject = admin
    ? STAFF_SUBJECT
    : 'subject' in who
      ? who.subject
      : await subjectOf(platform, who.account);
  return { subject, token: await signToken(platform.config, subject, { admin }) };
}
