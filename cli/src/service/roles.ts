export const ROLES = ['gateway', 'users', 'posts', 'feed', 'worker'] as const;
export type Role = (typeof ROLES)[number];
