import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'button'> {
  /** Like `disabled`, but the button keeps the focus. */
  isOff?: boolean;
}

/** A double click counts once. The second click would undo a toggle, or land on whatever has moved under the pointer. */
export const Button = ({ isOff, onClick, ...props }: Props): ReactNode => (
  <button
    type="button"
    aria-disabled={isOff || undefined}
    {...props}
    onClick={(event) => (isOff || event.detail > 1 ? event.preventDefault() : onClick?.(event))}
  />
);
