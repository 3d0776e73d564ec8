export { Prisma, PrismaClient } from './generated/client.ts';
export type {
  ChangeEvent,
  Membership,
  Post,
  Relationship,
  Space,
  User,
  WebhookReceiver,
} from './generated/client.ts';
