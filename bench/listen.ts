import { once } from 'node:events';
import { WebSocket } from 'ws';

const SUBSCRIPTION =
  'subscription { postAdded { cursor node { id text createdAt author { id handle displayName } } } }';
const OPENING_MS = 30_000;

/** Opens a socket that has subscribed to notices. `onNotice` gets the bytes of each one that has no errors. */
export async function listen(
  port: number,
  token: string,
  onNotice: (data: Buffer) => void,
  subscriptions = [SUBSCRIPTION],
): Promise<WebSocket> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/graphql`, 'graphql-transport-ws', {
    skipUTF8Validation: true,
  });
  // A socket that fails also closes, and callers watch for that.
  socket.on('error', () => {});
  const say = (message: object): void => socket.send(JSON.stringify(message));
  const signal = AbortSignal.timeout(OPENING_MS);
  try {
    await once(socket, 'open', { signal });
    say({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } });
    await once(socket, 'message', { signal });
    socket.on('message', (data: Buffer) => {
      if (data.includes('"id":"live') && data.includes('"next"') && !data.includes('"errors"'))
        onNotice(data);
    });
    for (const [at, query] of subscriptions.entries())
      say({ type: 'subscribe', id: `live${at}`, payload: { query } });
    // Its answer means that the subscriptions have been taken too.
    say({ type: 'subscribe', id: '2', payload: { query: '{ me { followingCount } }' } });
    const [answer] = (await once(socket, 'message', { signal })) as [Buffer];
    if (answer.includes('"errors"') || answer.includes('"type":"error"'))
      throw new Error(`A listener was refused: ${answer.toString().slice(0, 300)}`);
    return socket;
  } catch (error) {
    socket.terminate();
    throw error;
  }
}
