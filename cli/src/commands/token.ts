import { MAX_SUBJECT_LENGTH, signToken, textFault, UsageError } from '@fanline/platform';
import { commandConfig } from '../local/running.ts';

export async function token(
  subject: string,
  { admin, hours }: { admin?: boolean; hours: number },
): Promise<void> {
  const fault = subject === '' ? 'is empty' : textFault(subject, MAX_SUBJECT_LENGTH);
  if (fault) throw new UsageError(`The subject ${fault}`);
  console.log(
    await signToken(commandConfig('JWT_SECRET'), subject, { admin, seconds: Math.ceil(hours * 3600) }),
  );
}
