// One Apollo Server and one SQL statement.
import { timeOfId, type Authenticate, type Database } from '@fanline/platform';
import { publicPostId } from '@fanline/posts';
import { publicUserId } from '@fanline/users';
import { FEED_TYPES, serveApollo, toPage } from './serve.ts';
import type { pullPage } from './sql.ts';

export function serveSingle(
  port: number,
  db: Database,
  authenticate: Authenticate,
  statement: typeof pullPage,
): Promise<void> {
  const feed = async (
    _root: unknown,
    { first }: { first: number },
    { subject }: { subject: string | null },
  ): Promise<object> =>
    toPage(await db.query(statement, subject, first + 1), first, (row) => ({
      id: publicPostId(row),
      text: row.text,
      createdAt: timeOfId(row.id).toISOString(),
      author: { id: publicUserId(row.authorId), handle: row.handle, displayName: row.displayName },
    }));
  const typeDefs = `${FEED_TYPES} type Post { id: ID! text: String! createdAt: String! author: User! }
    type User { id: ID! handle: String! displayName: String! }`;
  return serveApollo(port, { typeDefs, resolvers: { Query: { feed } } }, (authorization) =>
    authenticate({ authorization }),
  );
}
