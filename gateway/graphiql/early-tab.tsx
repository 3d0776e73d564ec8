import { useGraphiQL } from '@graphiql/react';
import { useEffect, useEffectEvent } from 'react';

/**
 * The editors load after the tabs, and start with the text of the tab that was open at first. If another has been
 * chosen meanwhile, GraphiQL would store that text over it. This gives the editors the chosen tab's text instead.
 */
export function KeepEarlyTab(): null {
  const { queryEditor, variableEditor, tab } = useGraphiQL((state) => ({
    queryEditor: state.queryEditor,
    variableEditor: state.variableEditor,
    tab: state.tabs[state.activeTabIndex],
  }));
  const fill = useEffectEvent((editor: typeof queryEditor, part: 'query' | 'variables') => {
    const text = tab?.[part] ?? '';
    if (editor && editor.getValue() !== text) editor.setValue(text);
  });
  useEffect(() => fill(queryEditor, 'query'), [queryEditor]);
  useEffect(() => fill(variableEditor, 'variables'), [variableEditor]);
  return null;
}
