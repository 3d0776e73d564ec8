import type { Context } from '@fanline/platform';
import { publicUserId, type Account } from './account.ts';
import { findAccountByPublicId } from './find.ts';
import { mediaUrl } from './media.ts';

export interface Media {
  mediaId: string;
}

/**
 * Resolvers for the keys and `@shareable` fields of User and Media. Every subgraph has them, and represents a User as an
 * Account, so a page of posts with their authors takes only one fetch.
 */
export const ACCOUNT_ENTITIES = {
  User: {
    __resolveReference: ({ id }: { id: string }, context: Context): Promise<Account | null> =>
      findAccountByPublicId(context, id),
    id: ({ id }: Account): string => publicUserId(id),
    avatar: ({ avatarId }: Pick<Account, 'avatarId'>): Media | null =>
      avatarId === null ? null : { mediaId: avatarId },
  },
  Media: {
    __resolveReference: ({ mediaId }: Media): Media => ({ mediaId }),
    url: ({ mediaId }: Media, _args: unknown, { platform }: Context): string | null =>
      mediaUrl(mediaId, platform.config),
  },
};
