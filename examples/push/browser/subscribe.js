// For your app's pages. It expects the receiver's /push/ routes on the app's own origin.

async function ask(path, options) {
  const response = await fetch(`/push/${path}`, options);
  if (!response.ok)
    throw new Error(`The push receiver answered ${response.status}: ${await response.text()}`);
  return response.text();
}

const tell = (method, token, subscription) =>
  ask('subscription', {
    method,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(subscription),
  });

/** Call it from a click at first, since it asks for permission. Call it at each later start too, since a subscription can change. */
export async function enablePush(token) {
  if ((await Notification.requestPermission()) !== 'granted') return false;
  await navigator.serviceWorker.register('/push-worker.js');
  const { pushManager } = await navigator.serviceWorker.ready;
  const applicationServerKey = await ask('key');
  await tell('PUT', token, await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
  return true;
}

/** Call it before signing out, so that the browser's next user sees none of this person's messages. */
export async function disablePush(token) {
  const registration = await navigator.serviceWorker.getRegistration();
  const subscription = await registration?.pushManager.getSubscription();
  if (subscription) await Promise.all([subscription.unsubscribe(), tell('DELETE', token, subscription)]);
}
