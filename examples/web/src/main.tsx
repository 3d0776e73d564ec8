import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { loadLimits } from './limits.ts';
import { loadSubjects } from './sign-in.ts';
import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/posts.css';
import './styles/people.css';

const root = createRoot(document.getElementById('app') as HTMLElement);

Promise.all([loadSubjects(), loadLimits()]).then(
  ([subjects]) =>
    root.render(
      <StrictMode>
        <App subjects={subjects} />
      </StrictMode>,
    ),
  (error: Error) =>
    root.render(
      <p className="note" role="alert">
        {error.message}
      </p>,
    ),
);
