import { useRef, useState, type ReactNode, type SubmitEvent } from 'react';
import { extraHeaders, setExtraHeaders } from './extra-headers.ts';

/** Takes the place of GraphiQL's Headers editor, whose text would be stored and shared. */
export function HeadersForm({ onChange }: { onChange: () => void }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [problem, setProblem] = useState('');
  const count = Object.keys(extraHeaders()).length;

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    try {
      setExtraHeaders(field.current?.value ?? '');
    } catch (error) {
      return setProblem((error as Error).message);
    }
    setProblem('');
    event.currentTarget.hidePopover();
    onChange();
  }

  return (
    <>
      <button popoverTarget="headers-form">Headers{count > 0 && ` (${count})`}</button>
      <form id="headers-form" popover="auto" onSubmit={submit}>
        <label htmlFor="headers-text">
          Other headers, one on each line. They are not stored, so a reload ends them.
        </label>
        <textarea
          id="headers-text"
          ref={field}
          rows={4}
          placeholder="X-Request-Id: my-test"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
        {problem && (
          <span role="alert" className="caller-problem">
            {problem}
          </span>
        )}
        <button>Apply</button>
      </form>
    </>
  );
}
