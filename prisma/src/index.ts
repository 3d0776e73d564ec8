export { Prisma, PrismaClient } from './generated/client.ts';
export type { Post, Relationship, User } from './generated/client.ts';
