import type { ReactNode } from 'react';

// It stops before the punctuation that ends a sentence, and before an invisible character that could disguise it.
const WEB_ADDRESS = /(\bhttps?:\/\/[^\s<>"\p{C}]*[^\s<>"\p{C}.,:;!?'’”)\]])/iu;

export const isWebAddress = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

export const WebLink = ({ url, children }: { url: string; children: ReactNode }): ReactNode => (
  <a href={url} target="_blank" rel="noopener noreferrer nofollow ugc">
    {children}
  </a>
);

/** What someone wrote, as text and never as markup. Only an http or https address becomes a link. */
export const LinkedText = ({ text }: { text: string }): ReactNode =>
  text.split(WEB_ADDRESS).map((part, index) =>
    index % 2 === 1 && isWebAddress(part) ? (
      <WebLink key={index} url={part}>
        {part}
      </WebLink>
    ) : (
      part
    ),
  );
