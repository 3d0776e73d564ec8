import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';

const schemaWith = (field) =>
  `extend schema @link(url: "https://specs.apollo.dev/federation/v2.5", import: ["@authenticated"]) type Query { ${field} }`;

test.each([
  ['does not compose', 'me: Int'],
  ['needs a feature that the gateway lacks', 'secret: Int @authenticated'],
  ['is not GraphQL', '{'],
])('an added schema that %s changes nothing, at the start or later', async (_fault, badField) => {
  let [field, asked] = [badField, 0];
  const added = createServer((_request, response) => {
    asked++;
    response.end(JSON.stringify({ data: { _service: { sdl: schemaWith(field) } } }));
  });
  await once(added.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void added.close());
  const app = await startApp(
    { EXTRA_SUBGRAPHS: `added=http://127.0.0.1:${added.address().port}/`, LOG_LEVEL: 'silent' },
    { workers: false },
  );
  const fields = async () =>
    (await app.signedOut.ask('{ __type(name: "Query") { fields { name } } }')).__type.fields.map(
      ({ name }) => name,
    );
  const own = await fields();

  field = 'good: Int';
  await expect.poll(fields).toContain('good');
  [field, asked] = [badField, 0];
  await expect.poll(() => asked).toBeGreaterThan(1);
  expect((await fields()).toSorted()).toEqual([...own, 'good'].toSorted());
});
