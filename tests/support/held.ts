import { onTestFinished } from 'vitest';

/**
 * Holds back a service's next statement that matches: `before` it is sent, or `after` Postgres has answered. It returns once
 * that statement waits, with the function that lets it go on. `start` must cause the statement.
 */
export async function holdStatement({ platform: { db } }, pattern, when, start) {
  const lookUp = db.lookUp.bind(db);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const isHeld = new Promise((resolve) => {
    async function holding(statement, ...values) {
      if (!pattern.test(statement.text)) return lookUp(statement, ...values);
      delete db.lookUp;
      const rows = when === 'after' ? await lookUp(statement, ...values) : null;
      resolve();
      await released;
      return rows ?? lookUp(statement, ...values);
    }
    db.lookUp = holding;
  });
  onTestFinished(release);
  const answer = start();
  await isHeld;
  return () => (release(), answer);
}
