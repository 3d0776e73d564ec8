import type { BulkSession, Context } from '@fanline/platform';
import { handleKey, loadAccountByKey, NAME_TYPE } from '@fanline/users';
import { BEFORE_DOT, mentionsIn, possibleHandles, toBinding } from '../text/mentions.ts';

/** A binding for each handle in the text that names an account now. */
export async function lookUpHandles(context: Context, text: string): Promise<string[]> {
  const bind = async (handle: string): Promise<string[]> => {
    const account = await loadAccountByKey(context, handleKey(handle.replace(BEFORE_DOT, '')));
    // Binding a hidden account would tell that it exists.
    return account?.suspended === false ? [toBinding({ handle, userId: account.id })] : [];
  };
  const handles = possibleHandles(text, context.platform.config.HANDLES === 'wide');
  return (await Promise.all(handles.map(bind))).flat();
}

/** The bindings to store with a text. Of two for one handle, the later in the list wins. */
export const bindingsFor = (text: string, mentions: string[]): string[] => [
  ...new Set(mentionsIn({ text, mentions }).map(toBinding)),
];

/** For an import: fills the table `bound` (line, mentions) for the rows of a table whose `handles` are `possibleHandles`. */
export async function bindInBulk(session: BulkSession, table: string): Promise<void> {
  await session.derive(
    'written_handles',
    `SELECT line, handle, ('h:' || rtrim(handle, '${BEFORE_DOT}'))::${NAME_TYPE} AS key FROM ${table}, unnest(handles) AS handle`,
  );
  await session.derive(
    'holders',
    'SELECT line, handle, user_id FROM written_handles JOIN user_keys USING (key)',
  );
  await session.derive(
    'bound',
    `SELECT line, array_agg(holders.handle || ':' || user_id) AS mentions FROM holders JOIN users ON users.id = user_id
    WHERE NOT suspended GROUP BY line`,
  );
}
