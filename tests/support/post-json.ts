import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** It takes a third of the CPU time of `fetch`, which counts in tests that send thousands of requests. It fails as `fetch` does. */
export async function postJson(url, value, headers, signal) {
  const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, signal };
  try {
    const response = await new Promise((resolve, reject) => {
      request(url, options, resolve).on('error', reject).end(JSON.stringify(value));
    });
    return { status: response.statusCode, body: await text(response) };
  } catch (cause) {
    throw new TypeError('fetch failed', { cause });
  }
}
