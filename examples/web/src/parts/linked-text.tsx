import type { ReactNode } from 'react';

// An address stops before the punctuation that ends a sentence, and before an invisible character that could disguise it.
// It keeps a pair of brackets, as in /wiki/Heron_(bird).
const WEB_ADDRESS = /(\bhttps?:\/\/(?:[^\s<>"()\p{C}]|\([^\s<>"()\p{C}]*\))+(?<![.,:;!?'’”\]]))/iu;

/** An address with a user name is refused, because `https://bank.test@other.test` leads to the second host. */
export function isWebAddress(text: string): boolean {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username === '' && password === '';
}

/** With a direction of its own, an override in the text before it cannot show the address backwards. */
export const WebLink = ({ url, children }: { url: string; children: ReactNode }): ReactNode => (
  <a href={url} dir="ltr" target="_blank" rel="noopener noreferrer nofollow ugc">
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
