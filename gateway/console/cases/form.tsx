// The controls of a decision. Each names its key in `aria-keyshortcuts`, and `keys.ts` finds it by that.
import type { KeyboardEvent, ReactNode } from 'react';
import type { Action, Case } from './case.ts';
import { ACTIONS, authorChoicesFor, ENDS, verbFor, type Draft } from './decision.ts';

export const Key = ({ of }: { of?: string }): ReactNode => of && <kbd aria-hidden="true">{of}</kbd>;

interface KeyButtonProps {
  shortcut: string;
  isOff?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export const KeyButton = ({ shortcut, isOff, onClick, children }: KeyButtonProps): ReactNode => (
  <button aria-keyshortcuts={shortcut} aria-disabled={isOff} onClick={onClick}>
    <Key of={shortcut} />
    {children}
  </button>
);

interface ChoiceProps {
  legend: string;
  /** Pairs of a value and its label. */
  options: [string, string][];
  value: string;
  /** The key that steps to the next option. Without it, the first ten options each have a digit. */
  shortcut?: string;
  onChange: (value: string, said: string) => void;
}

function Choice({ legend, options, value, shortcut, onChange }: ChoiceProps): ReactNode {
  const next = (options.findIndex(([each]) => each === value) + 1) % options.length;
  return (
    <fieldset>
      <legend>
        <Key of={shortcut} />
        {legend}
      </legend>
      {options.map(([each, label], at) => {
        const digit = shortcut ? undefined : '1234567890'[at];
        return (
          <label key={each}>
            <input
              type="radio"
              name={legend}
              checked={each === value}
              aria-keyshortcuts={at === next ? (shortcut ?? digit) : digit}
              onChange={() => onChange(each, `${legend}: ${label}`)}
            />
            <Key of={digit} />
            {label}
          </label>
        );
      })}
    </fieldset>
  );
}

interface Props {
  item: Case;
  actions: Action[];
  reasons: string[];
  draft: Draft;
  onChange: (change: Partial<Draft>, said?: string) => void;
  onDecide: (action: Action) => void;
  onLeaveField: () => void;
}

export function DecisionForm(props: Props): ReactNode {
  const { item, actions, reasons, draft, onChange, onDecide, onLeaveField } = props;
  const authorChoices = Object.entries(authorChoicesFor(item));

  const field = (
    name: 'labels' | 'message',
    shortcut: string,
    label: string,
    onEnter: () => void,
  ): ReactNode => (
    <label>
      <span>
        <Key of={shortcut} />
        {label}
      </span>
      <input
        aria-keyshortcuts={shortcut}
        autoComplete="off"
        maxLength={1000}
        value={draft[name]}
        onChange={({ target }) => onChange({ [name]: target.value })}
        onKeyDown={({ key, nativeEvent }: KeyboardEvent) => {
          if (key === 'Escape' && !nativeEvent.isComposing) onLeaveField();
          if (key === 'Enter' && !nativeEvent.isComposing) onEnter();
        }}
      />
    </label>
  );

  return (
    <>
      <div className="verdicts">
        {actions
          .filter((action) => action !== 'LABEL')
          .map((action) => (
            <KeyButton key={action} shortcut={ACTIONS[action].key} onClick={() => onDecide(action)}>
              {verbFor(item, action)}
            </KeyButton>
          ))}
      </div>
      <Choice
        legend="Reason"
        options={reasons.map((reason) => [reason, reason])}
        value={draft.reason}
        onChange={(reason, said) => onChange({ reason }, said)}
      />
      {authorChoices.length > 0 && (
        <Choice
          legend="The author too"
          shortcut="A"
          options={authorChoices}
          value={draft.author}
          onChange={(author, said) => onChange({ author: author as Draft['author'] }, said)}
        />
      )}
      <Choice
        legend={draft.author === 'LEAVE' ? 'Ends' : 'Ends for the author'}
        shortcut="E"
        options={Object.entries(ENDS)}
        value={draft.days}
        onChange={(days, said) => onChange({ days }, said)}
      />
      {field('message', 'M', 'Message to the one concerned', onLeaveField)}
      {item.content && (
        <div className="labelling">
          {field('labels', ACTIONS.LABEL.key, 'Labels', () =>
            actions.includes('LABEL') ? onDecide('LABEL') : onLeaveField(),
          )}
          {actions.includes('LABEL') && (
            <button onClick={() => onDecide('LABEL')}>
              <Key of="Enter" />
              Label
            </button>
          )}
        </div>
      )}
    </>
  );
}
