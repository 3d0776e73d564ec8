// A receiver of Fanline's webhooks that prints the push message for each `inbox.added`.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { Webhook } from 'standardwebhooks';

interface Delivery {
  type: string;
  data: { id: string; userSubject: string | null; targetSubject: string | null; detail: string };
}

const WORDS: Record<string, string> = {
  FOLLOWED: 'followed you',
  FOLLOW_REQUESTED: 'asked to follow you',
  REQUEST_ACCEPTED: 'accepted your request',
  REACTED: 'reacted to your post',
  REPOSTED: 'reposted your post',
  REPLIED: 'replied to you',
  QUOTED: 'quoted your post',
  MENTIONED: 'mentioned you',
  SPACE_INVITED: 'invited you to a space',
  SPACE_REQUESTED: 'asked to join your space',
  SPACE_ACCEPTED: 'accepted you into a space',
};

// During a rotation Fanline signs with both of its secrets, so the first is enough.
const [secret] = process.env.WEBHOOK_SECRET?.split(',') ?? [];
if (!secret) throw new Error("Set WEBHOOK_SECRET to Fanline's");
const webhook = new Webhook(secret);

// An event can come twice. A real receiver keeps these ids in its database.
const handled = new LRUCache<string, true>({ max: 100_000 });

/** Throws unless Fanline has signed this very body within the last five minutes. */
async function receive(request: IncomingMessage): Promise<void> {
  const { type, data } = webhook.verify(
    await text(request),
    request.headers as Record<string, string>,
  ) as Delivery;
  // Only this event says that its person may see the thing. A `post.created` may be for a space's members alone.
  if (type !== 'inbox.added' || handled.has(data.id)) return;
  // A subject is your own id for the person, so this is where to look up their devices and the actor's name.
  const message = `${data.targetSubject ?? 'The team'} ${WORDS[data.detail] ?? 'has news for you'}`;
  console.log(`Push to ${JSON.stringify(data.userSubject)}: ${JSON.stringify(message)}`);
  handled.set(data.id, true);
}

const server = createServer((request, response) => {
  receive(request).then(
    () => response.writeHead(204).end(),
    () => response.writeHead(401).end(),
  );
});
const port = Number(process.env.PUSH_PORT ?? 4003);
await once(server.listen(port, '127.0.0.1'), 'listening');
console.log(`Listening. Start Fanline with WEBHOOK_URLS=http://127.0.0.1:${port}/`);
