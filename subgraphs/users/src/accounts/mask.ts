// The answer of a mutation such as `block` must name the other account, even if that one is hidden from the caller.
import { isNonNullType, type GraphQLFieldResolver } from 'graphql';
import type { Context } from '@fanline/platform';
import type { Account } from './account.ts';
import { BLANK_PROFILE } from './profile.ts';

type Resolver = GraphQLFieldResolver<Account, Context>;

/** The fields that may read a stand-in. `relationship` gives only the caller's own side of it. */
const SEE_STAND_INS = ['__resolveReference', 'id', 'relationship'];
const BLANKS: Record<string, unknown> = { Int: 0, Boolean: false, String: '' };

/** A stand-in for a hidden account, which has only its id. */
export const maskAccount = (id: bigint): Account => ({
  ...BLANK_PROFILE,
  id,
  subject: '',
  createdAt: new Date(0),
  suspended: true,
  limited: false,
  labels: [],
  deleted: false,
  isMasked: true,
});

/** Makes every other field of User blank for a stand-in, so that a new field cannot leak by looking up its id. */
export function blankIfMasked(type: string, field: string, resolver: unknown): unknown {
  if (type !== 'User' || SEE_STAND_INS.includes(field)) return resolver;
  const guarded: Resolver = (account, args, context, info) => {
    if (!account.isMasked) return (resolver as Resolver)(account, args, context, info);
    return isNonNullType(info.returnType) ? (BLANKS[String(info.returnType.ofType)] ?? []) : null;
  };
  return guarded;
}
