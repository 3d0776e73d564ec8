export const ROLES = ['gateway', 'users', 'posts', 'feed', 'activity', 'worker'] as const;
export type Role = (typeof ROLES)[number];
