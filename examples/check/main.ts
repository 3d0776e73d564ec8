// A backend for CHECK_URL, which Fanline asks before it stores a user's post, edit, profile or space.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

interface Question {
  type: 'post' | 'edit' | 'profile' | 'space';
  /** Your own id for the writer. */
  subject: string;
  /** Null for something new. */
  id: string | null;
  /** All of it as it would be stored, and not only what changes. */
  input: { text?: string };
}

interface Answer {
  verdict: 'allow' | 'refuse' | 'hold';
  /** Shown to the writer. */
  message?: string;
  /** They replace those of your earlier answer, so an empty list takes those off. */
  labels?: string[];
}

/** Put your own rules here, or ask a classifier. Fanline waits for CHECK_TIMEOUT_MS, and then stores nothing. */
function judge({ type, input }: Question): Answer {
  if (/free money/i.test(JSON.stringify(input)))
    return { verdict: 'refuse', message: 'Offers of free money are not allowed' };
  // Only a post can be held.
  if (type === 'profile' || type === 'space') return { verdict: 'allow' };
  const { text: words = '' } = input;
  const labels = /\bspoilers?\b/i.test(words) ? ['spoiler'] : [];
  return /https?:\/\//i.test(words)
    ? { verdict: 'hold', message: 'A post with a link waits for a moderator', labels }
    : { verdict: 'allow', labels };
}

// During a rotation Fanline signs with both of its secrets, so the first is enough.
const [secret] = process.env.WEBHOOK_SECRET?.split(',') ?? [];
if (!secret) throw new Error("Set WEBHOOK_SECRET to Fanline's");
const webhook = new Webhook(secret);

/** Throws unless Fanline has signed this very body within the last five minutes. */
const readQuestion = async (request: IncomingMessage): Promise<Question> =>
  webhook.verify(await text(request), request.headers as Record<string, string>) as Question;

const server = createServer((request, response) => {
  readQuestion(request)
    .then(
      (question) =>
        response.setHeader('content-type', 'application/json').end(JSON.stringify(judge(question))),
      () => response.writeHead(401).end(),
    )
    .catch((error: unknown) => {
      console.error(error);
      response.writeHead(500).end();
    });
});
const port = Number(process.env.CHECK_PORT ?? 4004);
await once(server.listen(port, '127.0.0.1'), 'listening');
console.log(`Listening. Start Fanline with CHECK_URL=http://127.0.0.1:${port}/`);
