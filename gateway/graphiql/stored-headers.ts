const LISTS = ['graphiql:queries', 'graphiql:favorites', 'graphiql:collections', 'graphiql:tabState'];

/** An earlier version of this page took tokens in a Headers editor, and GraphiQL stored them with History and Collections. */
export function forgetStoredHeaders(): void {
  localStorage.removeItem('graphiql:headers');
  for (const key of LISTS) {
    const stored = localStorage.getItem(key);
    if (!stored?.includes('"headers":"')) continue;
    const blanked = (name: string, value: unknown): unknown => (name === 'headers' && value ? '' : value);
    localStorage.setItem(key, JSON.stringify(JSON.parse(stored), blanked));
  }
}
