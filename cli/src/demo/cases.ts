import type { Config } from '@fanline/platform';
import type { DemoAsk } from './ask.ts';

const POST = 'mutation ($input: CreatePostInput!) { made: createPost(input: $input) { it: post { id } } }';
const SPACE = 'mutation ($input: SpaceInput!) { made: createSpace(input: $input) { it: space { id } } }';
const PROFILE =
  'mutation ($input: UpdateAccountInput!) { made: updateAccount(input: $input) { it: user { id } } }';
const EDIT =
  'mutation ($id: ID!, $text: String) { updatePost(input: { id: $id, text: $text }) { post { id } } }';
const DELETE = 'mutation ($id: ID!) { deletePost(id: $id) { deletedId } }';
const REPORT = `mutation ($id: ID!, $reason: String!) {
  report(targetId: $id, reason: $reason, text: "A generated demo report.") { targetId }
}`;
const REMOVE = `mutation ($id: ID!, $reason: String) {
  decide(input: { targetId: $id, action: REMOVE, reason: $reason, message: "A generated demo decision." }) { targetId }
}`;
const APPEAL = 'mutation ($id: ID!) { appeal(targetId: $id, text: "A generated demo appeal.") { targetId } }';

/** Public accounts with few followers, so that the sign-ins' feeds stay as they are. */
const [SELLER, HECKLER, COPYCAT, FIRST_REPORTER] = [1495, 1496, 1497, 1480];

/** One case of each sort that the console shows. */
export async function openDemoCases({ REPORT_REASONS }: Config, ask: DemoAsk): Promise<void> {
  const known = (reason: string): string | undefined =>
    REPORT_REASONS.includes(reason) ? reason : REPORT_REASONS[0];
  async function reported(
    who: number,
    query: string,
    input: object,
    ...reasons: string[]
  ): Promise<string | undefined> {
    const id = (await ask<{ made: { it: { id: string } } }>(who, query, { input }))?.made.it.id;
    await Promise.all(
      reasons.map((reason, at) => ask(FIRST_REPORTER + at, REPORT, { id, reason: known(reason) })),
    );
    return id;
  }

  await reported(
    SELLER,
    POST,
    { text: 'Demo spam: cheap followers at https://shop.example' },
    'spam',
    'spam',
    'other',
  );

  const replyToId = await reported(COPYCAT, POST, { text: 'A demo post about my first pot.' });
  const edited = await reported(
    HECKLER,
    POST,
    { replyToId, text: 'Demo reply: that pot is a disgrace.' },
    'harassment',
  );
  await ask(HECKLER, EDIT, { id: edited, text: 'Demo reply: that pot is lovely.' });

  const deleted = await reported(
    HECKLER,
    POST,
    { text: 'A demo insult, deleted after its report.' },
    'harassment',
  );
  await ask(HECKLER, DELETE, { id: deleted });

  await reported(
    COPYCAT,
    PROFILE,
    { bio: 'A generated demo account that claims to be staff.' },
    'impersonation',
  );
  await reported(
    SELLER,
    SPACE,
    { name: 'Demo giveaways', about: 'A generated demo space.', reading: 'EVERYONE' },
    'spam',
  );

  const closed = await reported(SELLER, POST, { text: 'Demo spam that staff have removed.' }, 'spam');
  const appealed = await reported(COPYCAT, POST, { text: 'A demo post that was taken for spam.' }, 'spam');
  for (const id of [closed, appealed]) await ask('staff', REMOVE, { id, reason: known('spam') });
  await ask(COPYCAT, APPEAL, { id: appealed });
}
