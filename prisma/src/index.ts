export { Prisma, PrismaClient } from './generated/client.ts';
export type { ChangeEvent, Post, Relationship, User, WebhookReceiver } from './generated/client.ts';
