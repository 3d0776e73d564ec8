import { useQuery } from '@apollo/client/react';
import { useIsOnline } from 'fanline/react';
import { CloudOff, Radio } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Failure, Loading } from '../parts/status.tsx';
import { Suggestions } from '../people/suggestions.tsx';
import { ME, MeContext } from './me.ts';
import { Navigation } from './navigation.tsx';
import { focusHeading, KeepPlace } from './place.tsx';
import { SignUp } from './sign-up.tsx';

const OfflineBanner = (): ReactNode => (
  <div className="offline" role="status">
    {!useIsOnline() && (
      <p>
        <CloudOff size={18} /> The server cannot be reached. Reconnecting…
      </p>
    )}
  </div>
);

export function Shell(props: { subject: string; accountPicker: ReactNode; children: ReactNode }): ReactNode {
  const { subject, accountPicker, children } = props;
  const { data, error, refetch } = useQuery(ME);
  const me = data?.me ?? null;
  const meanwhile = data ? (
    <SignUp subject={subject} />
  ) : error ? (
    <Failure error={error} retry={refetch} />
  ) : (
    <Loading />
  );

  return (
    <MeContext value={me}>
      <div className="shell">
        <header className="rail">
          <button className="skip" onClick={focusHeading}>
            Skip to the content
          </button>
          <Link className="brand" to="/">
            <Radio /> Fanline
          </Link>
          {me && <Navigation key={subject} />}
          {accountPicker}
        </header>
        <Fragment key={subject}>
          <main>
            <OfflineBanner />
            {me ? <KeepPlace>{children}</KeepPlace> : meanwhile}
          </main>
          <aside aria-label="More">
            {me && <Suggestions />}
            <p className="about">
              An example app on generated data. Open it in a second tab as another account, or try the API in{' '}
              <a href="/graphql">GraphiQL</a>.
            </p>
          </aside>
        </Fragment>
      </div>
    </MeContext>
  );
}
