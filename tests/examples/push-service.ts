// A push service on loopback, with the browsers behind it. It follows RFC 8291 and 8292 by itself, and not through the sender's library.
import {
  createDecipheriv,
  createECDH,
  createPublicKey,
  hkdfSync,
  randomBytes,
  randomUUID,
} from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { jwtVerify } from 'jose';

const MOST_BYTES = 4096;

const derive = (secret, salt, info, length) => Buffer.from(hkdfSync('sha256', secret, salt, info, length));

function decrypt(body, { curve, auth }) {
  const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), curve.getPublicKey(), senderKey]);
  const secret = derive(curve.computeSecret(senderKey), auth, info, 32);
  const decipher = createDecipheriv(
    'aes-128-gcm',
    derive(secret, salt, 'Content-Encoding: aes128gcm\0', 16),
    derive(secret, salt, 'Content-Encoding: nonce\0', 12),
  ).setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
  return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
}

async function verifyVapid(authorization, { publicKey, subject }, audience) {
  const [, token, named] = /^vapid t=(\S+), ?k=(\S+)$/.exec(authorization);
  if (named !== publicKey) throw new Error('The subscription is for another key');
  const point = Buffer.from(publicKey, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  await jwtVerify(token, key, { algorithms: ['ES256'], audience, subject, requiredClaims: ['exp'] });
}

export async function startPushService(vapid) {
  const browsers = new Map();
  async function take(request) {
    const [browser, body, { headers }] = [browsers.get(request.url), await buffer(request), request];
    await verifyVapid(headers.authorization, vapid, origin);
    if (body.length > MOST_BYTES) return 413;
    if (headers['content-encoding'] !== 'aes128gcm' || !/^\d+$/.test(headers.ttl)) return 400;
    browser.requests++;
    if (browser.status === 201) browser.messages.push({ topic: headers.topic, ...decrypt(body, browser) });
    return browser.status;
  }
  const server = createServer((request, response) => {
    take(request).then(
      (status) => response.writeHead(status, { 'retry-after': '1', location: `${origin}/elsewhere` }).end(),
      () => response.writeHead(403).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  /** The service answers with the browser's `status`. */
  function newBrowser() {
    const [path, curve, auth] = [`/${randomUUID()}`, createECDH('prime256v1'), randomBytes(16)];
    const keys = { p256dh: curve.generateKeys('base64url'), auth: auth.toString('base64url') };
    const subscription = { endpoint: origin + path, expirationTime: null, keys };
    browsers.set(path, { curve, auth, subscription, status: 201, requests: 0, messages: [] });
    return browsers.get(path);
  }
  return { origin, newBrowser, stop: () => server.close().closeAllConnections() };
}
