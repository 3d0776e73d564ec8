export { Prisma, PrismaClient } from './generated/client.ts';
export type {
  ChangeEvent,
  Decision,
  Membership,
  ModerationCase,
  Post,
  Relationship,
  Report,
  Space,
  User,
  WebhookReceiver,
} from './generated/client.ts';
