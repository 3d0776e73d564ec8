import { useEffect, useId, useRef, useState, type ReactNode, type SubmitEvent } from 'react';
import type { Ask } from '../api.ts';
import { useAsk } from '../session.ts';
import { Alert } from './values.tsx';

interface Props<Result> {
  /** The verb on both buttons. */
  action: string;
  question: string;
  /** What will happen, and to what. */
  children: ReactNode;
  /** Text that must be typed first, for what cannot be undone. */
  mustType?: string;
  isHarmless?: boolean;
  run: (ask: Ask) => Promise<Result>;
  onDone: (result: Result) => void;
}

function Question<Result>({ onClose, ...props }: Props<Result> & { onClose: () => void }): ReactNode {
  const { action, question, children, mustType, isHarmless, run, onDone } = props;
  const ask = useAsk();
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const [typed, setTyped] = useState('');
  const [{ isRunning, problem }, setState] = useState<{ isRunning?: boolean; problem?: string }>({});
  const mayRun = !isRunning && (mustType === undefined || typed.trim().replace(/^@/, '') === mustType);

  useEffect(() => dialog.current?.showModal(), []);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!mayRun) return;
    setState({ isRunning: true });
    run(ask).then(
      (result) => {
        dialog.current?.close();
        onDone(result);
      },
      (failure: Error) => setState({ problem: failure.message }),
    );
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={`${id}-question`}
      aria-describedby={`${id}-effect`}
      onCancel={(event) => isRunning && event.preventDefault()}
      onClose={onClose}
    >
      <form onSubmit={submit}>
        <h2 id={`${id}-question`}>{question}</h2>
        <div id={`${id}-effect`} className="stack">
          {children}
        </div>
        {mustType !== undefined && (
          <label>
            <span>
              Type <bdi className="strong">{mustType}</bdi> to confirm
            </span>
            <input
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
              autoComplete="off"
              autoCapitalize="none"
              spellCheck={false}
            />
          </label>
        )}
        <Alert>{problem}</Alert>
        <div className="actions">
          <button type="button" disabled={isRunning} onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button
            className={isHarmless ? 'primary' : 'primary danger'}
            aria-disabled={!mayRun}
            // The second half of a double click on the opening button may land here.
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {action}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that asks first. The question stays open until the server has done it, and shows a refusal. */
export function Confirmed<Result>(props: Props<Result>): ReactNode {
  // A dialog tells of its closing a moment later. Numbering the questions keeps that from closing the next one.
  const [question, setQuestion] = useState(0);
  return (
    <>
      <button
        className={props.isHarmless ? undefined : 'danger'}
        aria-haspopup="dialog"
        onClick={() => setQuestion(question + 1)}
      >
        {props.action}…
      </button>
      {question > 0 && (
        <Question
          key={question}
          {...props}
          onClose={() => setQuestion((latest) => (latest === question ? 0 : latest))}
        />
      )}
    </>
  );
}
