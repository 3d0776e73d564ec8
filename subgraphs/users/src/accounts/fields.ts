import type { Context } from '@fanline/platform';
import { findVisibleAccount } from '../visible.ts';
import { publicUserId, type Account, type Profile } from './account.ts';

export interface Media {
  mediaId: string;
}

/** Resolvers for the profile fields that every subgraph provides. */
export const profileFields = {
  __resolveReference: ({ id }: { id: string }, context: Context): Promise<Account | null> =>
    findVisibleAccount(context, id),
  id: (profile: Profile): string => publicUserId(profile.id),
  avatar: ({ avatarId }: Profile): Media | null => (avatarId === null ? null : { mediaId: avatarId }),
};

export const mediaFields = {
  __resolveReference: ({ mediaId }: Media): Media => ({ mediaId }),
  url({ mediaId }: Media, _args: unknown, { platform }: Context): string | null {
    const base = platform.config.MEDIA_BASE_URL?.replace(/\/$/, '');
    return base ? `${base}/${mediaId.toWellFormed().split('/').map(encodeURIComponent).join('/')}` : null;
  },
};
