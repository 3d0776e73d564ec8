/** A reader with a timeline, and then the new accounts that it follows. */
export async function readerFollowing(app, ...names) {
  const [reader, ...authors] = await app.signUpAll('reader', ...names);
  for (const author of authors) await reader.follow(author);
  await app.drain();
  await reader.feed();
  return [reader, ...authors];
}
