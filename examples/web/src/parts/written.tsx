import { useState, type ReactNode } from 'react';
import { Button } from './button.tsx';

const MOST_LINES = 12;

interface Props {
  text: string;
  /** Renders as much of the text as is shown. */
  children: (shown: string) => ReactNode;
}

/** What a person wrote. Many lines are folded, since a post of line breaks could fill forty screens. */
export function Written({ text, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const start = text.split('\n', MOST_LINES).join('\n');
  const isLong = start.length < text.trimEnd().length;
  return (
    <>
      <p className="written" dir="auto">
        {children((isOpen ? text : start).trimEnd())}
      </p>
      {isLong && (
        <Button className="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show less' : 'Show all'}
        </Button>
      )}
    </>
  );
}
