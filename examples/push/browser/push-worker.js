// The service worker that shows push messages. Serve it as /push-worker.js.

self.addEventListener('push', (event) => {
  const { title, body, tag, ...data } = event.data.json();
  // A notification replaces an earlier one with its tag, so a grouped item shows once.
  event.waitUntil(self.registration.showNotification(title, { body: body ?? '', tag, data }));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  // `event.notification.data` has the item's type, kind and data, and its post's id, by which to choose a page.
  event.waitUntil(self.clients.openWindow('/'));
});
