import { Component, type ReactNode } from 'react';
import { NavigationType, useLocation, useNavigationType, type Location } from 'react-router';

/** A row is remembered and not only the distance scrolled, because rows above it may have come or gone. */
interface Place {
  scrollY: number;
  topRow?: { key: string; top: number };
  focusedRow?: string;
}

const rows = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('main [data-row]')];
const rowOf = (key?: string): HTMLElement | undefined => rows().find(({ dataset }) => dataset.row === key);

export const focusHeading = (): void =>
  document.querySelector<HTMLElement>('main h1')?.focus({ preventScroll: true });

function currentPlace(): Place {
  const row = scrollY > 0 ? rows().find((it) => it.getBoundingClientRect().bottom > 0) : undefined;
  return {
    scrollY,
    topRow: row && { key: String(row.dataset.row), top: row.getBoundingClientRect().top },
    focusedRow: document.activeElement?.closest<HTMLElement>('[data-row]')?.dataset.row,
  };
}

function goTo({ scrollY: top, topRow, focusedRow }: Place): void {
  const row = rowOf(topRow?.key);
  if (row && topRow) scrollBy(0, row.getBoundingClientRect().top - topRow.top);
  else scrollTo(0, top);
  const focused = rowOf(focusedRow);
  if (focused) focused.focus({ preventScroll: true });
  else focusHeading();
}

interface Props {
  location: Location;
  how: NavigationType;
  children: ReactNode;
}

const visitOf = ({ key, pathname }: Location): string => key + pathname;

// A class, because no hook can measure the page just before it changes.
class PlaceKeeper extends Component<Props> {
  readonly #places = new Map<string, Place>();

  override componentDidMount(): void {
    history.scrollRestoration = 'manual';
  }

  override getSnapshotBeforeUpdate({ location }: Props): null {
    if (location !== this.props.location) this.#places.set(visitOf(location), currentPlace());
    return null;
  }

  override componentDidUpdate(before: Props): void {
    const { location, how } = this.props;
    const isTyping = how === NavigationType.Replace && location.search !== before.location.search;
    if (location === before.location || isTyping) return;
    goTo((how === NavigationType.Pop && this.#places.get(visitOf(location))) || { scrollY: 0 });
  }

  override render(): ReactNode {
    return this.props.children;
  }
}

/** A new screen opens at its top with the focus on its heading. Back and Forward return to where the reader was. */
export const KeepPlace = ({ children }: { children: ReactNode }): ReactNode => (
  <PlaceKeeper location={useLocation()} how={useNavigationType()}>
    {children}
  </PlaceKeeper>
);
