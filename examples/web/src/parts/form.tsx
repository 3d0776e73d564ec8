import { problemOf, type Problem } from 'fanline/react';
import { createContext, use, useId, useState, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { sentenceOf } from './status.tsx';

const Refusal = createContext<{ problem?: Problem; messageId?: string }>({});

interface FormProps {
  /** The name of its button. */
  action: string;
  onSubmit: () => Promise<unknown>;
  isOneLine?: boolean;
  children: ReactNode;
}

/** Sends once at a time. If the server refuses, it shows why, and marks the field that the server names. */
export function Form({ action, onSubmit, isOneLine, children }: FormProps): ReactNode {
  const [isSending, setSending] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const messageId = useId();
  async function submit(): Promise<void> {
    if (isSending) return;
    setSending(true);
    setProblem(undefined);
    await onSubmit().catch((error: unknown) => setProblem(problemOf(error)));
    setSending(false);
  }
  return (
    <form
      className={isOneLine ? 'form one-line' : 'form'}
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <Refusal value={{ problem, messageId }}>{children}</Refusal>
      {problem && (
        <p className="problem" role="alert" id={messageId}>
          {sentenceOf(problem)}
        </p>
      )}
      <div className="buttons">
        <Button type="submit" className="primary" isOff={isSending}>
          {action}
        </Button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  /** The argument's name in the API. */
  name: string;
  value: string;
  onChange: (value: string) => void;
  required?: boolean;
  rows?: number;
}

export function Field({ label, onChange, ...props }: FieldProps): ReactNode {
  const { problem, messageId } = use(Refusal);
  const id = useId();
  const isRefused = problem?.field === props.name;
  const Input = props.rows ? 'textarea' : 'input';
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Input
        {...props}
        id={id}
        dir="auto"
        autoComplete="off"
        aria-invalid={isRefused}
        aria-describedby={isRefused ? messageId : undefined}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}
