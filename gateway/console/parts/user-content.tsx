// What users wrote. It stays text, only an http(s) address becomes a link, and nothing that it names is loaded.
import type { ReactNode } from 'react';
import { spelledOut } from './values.tsx';

// An address ends before an invisible character, which could make it read as another, and before closing punctuation.
// A closing bracket is part of it only after an opening one.
const ADDRESS = /(\bhttps?:\/\/(?:\([^\s<>"\p{C}()]*\)|[^\s<>"\p{C}()])+(?<![.,;:!?'\]]))/iu;

/** A text with more lines scrolls in its own box, so that it cannot push the buttons out of reach. */
const MOST_LINES = 20;

function Address({ text }: { text: string }): ReactNode {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return spelledOut(text);
  const { host } = new URL(text);
  // A name before an @, or a look-alike letter, makes an address read as another host's.
  const isPlain = text.split(/[/?#]/)[2]?.toLowerCase() === host;
  return (
    <a href={text} target="_blank" rel="noopener noreferrer" dir="ltr">
      {spelledOut(text)}
      {!isPlain && <strong> (leads to {host})</strong>}
    </a>
  );
}

const linked = (text: string): ReactNode =>
  text.split(ADDRESS).map((part, index) => (index % 2 ? <Address key={index} text={part} /> : part));

interface TextProps {
  text: string;
  /** A stretch of whole words, so that no address is cut. */
  marked?: { Mark: 'del' | 'ins'; from: number; to: number };
}

export function UserText({ text, marked }: TextProps): ReactNode {
  if (!text) return null;
  const { Mark = 'ins', from = 0, to = 0 } = marked ?? {};
  return (
    <p className="user-text" dir="auto" tabIndex={text.split('\n').length > MOST_LINES ? 0 : undefined}>
      {linked(text.slice(0, from))}
      {from < to && <Mark>{linked(text.slice(from, to))}</Mark>}
      {linked(text.slice(to))}
    </p>
  );
}

export interface Media {
  mediaId: string;
  url: string | null;
}

/** A link and not a picture: loading it would tell its author's server that staff are looking. */
export const MediaLink = ({ media }: { media: Media }): ReactNode =>
  media.url ? <Address text={media.url} /> : <bdi>{spelledOut(media.mediaId)}</bdi>;

export const AppData = ({ data }: { data: object | null }): ReactNode =>
  data && (
    <details>
      <summary>The app&apos;s data</summary>
      <pre>{JSON.stringify(data, null, 2)}</pre>
    </details>
  );
