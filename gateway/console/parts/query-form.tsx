import { useState, type ReactNode, type SubmitEvent } from 'react';
import { linkTo } from '../route.ts';

interface Props {
  screen: string;
  /** By the name that it has in the address. */
  fields: Record<string, { label: string; value: string }>;
  action: string;
  /** For a question that is asked again unchanged, which leaves the address as it is. */
  onRepeat: () => void;
}

/** A form whose fields are kept in the address, so that Back returns to the question and its answer. */
export function QueryForm({ screen, fields, action, onRepeat }: Props): ReactNode {
  const given = Object.fromEntries(Object.entries(fields).map(([name, { value }]) => [name, value]));
  const address = linkTo(screen, given);
  const [draft, setDraft] = useState({ address, values: given });
  if (draft.address !== address) setDraft({ address, values: given });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const trimmed = Object.entries(draft.values).map(([name, value]) => [name, value.trim()] as const);
    const next = linkTo(screen, Object.fromEntries(trimmed));
    if (next === address) onRepeat();
    else location.hash = next;
  }

  return (
    <form className="fields" onSubmit={submit}>
      {Object.entries(fields).map(([name, { label }]) => (
        <label key={name}>
          {label}
          <input
            required
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            value={draft.values[name]}
            onChange={({ target }) =>
              setDraft({ address, values: { ...draft.values, [name]: target.value } })
            }
          />
        </label>
      ))}
      <button className="primary">{action}</button>
    </form>
  );
}
