import { createRoot } from 'react-dom/client';
import { App, type SignIn } from './app.tsx';
import './styles/page.css';
import './styles/parts.css';

// `fanline dev` hands these out. A real app gets its token from an identity provider.
const answer = (await (await fetch('accounts.json')).json()) as [SignIn, ...SignIn[]] | { message: string };

createRoot(document.getElementById('app') as HTMLElement).render(
  'message' in answer ? <p role="alert">{answer.message}</p> : <App signIns={answer} />,
);
