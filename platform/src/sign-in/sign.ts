import { SignJWT } from 'jose';
import { required, type Config } from '../settings/config.ts';
import { UsageError } from '../errors/errors.ts';
import { ADMIN } from './staff.ts';

export function signToken(
  config: Config,
  subject: string,
  { admin = false, seconds = 86_400 } = {},
): Promise<string> {
  const { STAFF_CLAIM = 'scope', JWT_ISSUER, JWT_AUDIENCE } = config;
  if (admin && STAFF_CLAIM === 'none')
    throw new UsageError('STAFF_CLAIM is none, so no token is staff; use SERVICE_KEY');
  return new SignJWT({
    ...(admin && { [STAFF_CLAIM]: ADMIN }),
    sub: subject,
    iss: JWT_ISSUER,
    aud: JWT_AUDIENCE?.find((audience) => audience !== 'none'),
  })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime(`${seconds}s`)
    .sign(new TextEncoder().encode(required(config, 'JWT_SECRET')[0]));
}
