import { Component, type ReactNode } from 'react';
import { Alert } from './values.tsx';

interface Props {
  /** The screen's address. Another one gets a new try. */
  address: string;
  children: ReactNode;
}

interface State {
  address?: string;
  hasFailed?: boolean;
}

/** Without it, an answer that a screen cannot draw would blank the page and end the session. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError = (): State => ({ hasFailed: true });

  static getDerivedStateFromProps = ({ address }: Props, state: State): State | null =>
    address === state.address ? null : { address, hasFailed: false };

  override render(): ReactNode {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Alert>
        This screen cannot show the server&apos;s answer. If an added subgraph uses one of Fanline&apos;s
        names, <code>fanline doctor</code> says which.
      </Alert>
    );
  }
}
