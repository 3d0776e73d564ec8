// What users wrote. It stays text, only an http(s) address becomes a link, and nothing that it names is loaded.
import type { ReactNode } from 'react';

// An address ends before an invisible character, which could make it read as another, and before closing punctuation.
const ADDRESS = /(\bhttps?:\/\/[^\s<>"\p{C}]*[^\s<>"\p{C}.,;:!?')\]])/iu;

function Address({ text }: { text: string }): ReactNode {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return text;
  return (
    <a href={text} target="_blank" rel="noopener noreferrer" dir="ltr">
      {text}
    </a>
  );
}

export const UserText = ({ text }: { text: string }): ReactNode =>
  text && (
    <p className="user-text" dir="auto">
      {text.split(ADDRESS).map((part, index) => (index % 2 ? <Address key={index} text={part} /> : part))}
    </p>
  );

export interface Media {
  mediaId: string;
  url: string | null;
}

/** A link and not a picture: loading it would tell its author's server that staff are looking. */
export const MediaLink = ({ media }: { media: Media }): ReactNode =>
  media.url ? <Address text={media.url} /> : <bdi>{media.mediaId}</bdi>;

export const AppData = ({ data }: { data: object | null }): ReactNode =>
  data && (
    <details>
      <summary>The app&apos;s data</summary>
      <pre>{JSON.stringify(data, null, 2)}</pre>
    </details>
  );
