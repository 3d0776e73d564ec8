import type { Draft } from 'fanline/react';
import type { ReactNode } from 'react';
import { limits } from '../limits.ts';
import { Button } from '../parts/button.tsx';
import { sentenceOf } from '../parts/status.tsx';
import { Avatar } from '../people/person.tsx';
import { useMe } from '../shell/me.ts';
import { AudiencePicker } from './audience.tsx';

const COUNTDOWN_FROM = 200;

interface Props {
  label: string;
  placeholder?: string;
  /** The name of its button. */
  action: string;
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  onSend: () => void;
  hasAudience: boolean;
  mayBeBlank: boolean;
  isSending: boolean;
  error: unknown;
  children?: ReactNode;
}

/** The form for writing or editing a post. Ctrl-Enter or Cmd-Enter sends it. */
export function Editor(props: Props): ReactNode {
  const { draft, change, isSending, error } = props;
  // Fanline counts code points.
  const left = limits.postLength - Array.from(draft.text).length;
  const isOff = isSending || left < 0 || (!props.mayBeBlank && draft.text.trim() === '');
  return (
    <div className="editor">
      <Avatar person={useMe()} />
      <div>
        <textarea
          aria-label={props.label}
          placeholder={props.placeholder}
          dir="auto"
          rows={2}
          readOnly={isSending}
          value={draft.text}
          onChange={(event) => change({ text: event.target.value })}
          onKeyDown={({ key, ctrlKey, metaKey }) =>
            key === 'Enter' && (ctrlKey || metaKey) && !isOff && props.onSend()
          }
        />
        {props.children}
        {error !== undefined && (
          <p className="problem" role="alert">
            {sentenceOf(error)}
          </p>
        )}
        <div className="buttons">
          {props.hasAudience && (
            <AudiencePicker
              value={draft.audience ?? 'PUBLIC'}
              onChange={(audience) => change({ audience })}
            />
          )}
          <span className={left < 0 ? 'problem' : 'quiet'} aria-live="polite">
            {left <= COUNTDOWN_FROM && (left < 0 ? `${-left} too many` : `${left} left`)}
          </span>
          <Button className="primary" isOff={isOff} onClick={props.onSend}>
            {isSending ? 'Sending…' : props.action}
          </Button>
        </div>
      </div>
    </div>
  );
}
