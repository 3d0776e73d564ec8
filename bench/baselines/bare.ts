// Fanline's own store calls behind plain HTTP: the floor for what GraphQL adds.
import { createServer } from 'node:http';
import { readFeed } from '@fanline/feed';
import { newRequest, timeOfId, type Authenticate, type Platform } from '@fanline/platform';
import { BOTTOM, publicPostId, TOP } from '@fanline/posts';
import { publicUserId } from '@fanline/users';
import { toPage } from './serve.ts';

const FIRST = 20;

export function serveBare(port: number, platform: Platform, authenticate: Authenticate): void {
  const answer = async (authorization?: string): Promise<string> => {
    const context = { ...newRequest('', await authenticate({ authorization }), platform.log), platform };
    const feed = toPage(
      (await readFeed(context, { before: TOP, oldest: BOTTOM }, FIRST + 1)).edges.map(({ node }) => node),
      FIRST,
      ({ author, ...post }) => ({
        id: publicPostId(post),
        text: post.text,
        createdAt: timeOfId(post.id).toISOString(),
        author: { id: publicUserId(author.id), handle: author.handle, displayName: author.displayName },
      }),
    );
    return JSON.stringify({ data: { feed } });
  };
  createServer((request, response) => {
    answer(request.resume().headers.authorization).then(
      (body) => response.end(body),
      () => response.writeHead(500).end(),
    );
  }).listen(port, '127.0.0.1');
}
