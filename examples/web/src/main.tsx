import { createRoot } from 'react-dom/client';
import { App, type SignIn } from './app.tsx';
import './styles/page.css';
import './styles/parts.css';

// `fanline dev` hands these out. A real app gets its token from an identity provider.
const signIns = (await (await fetch('accounts.json')).json()) as [SignIn, ...SignIn[]];

createRoot(document.getElementById('app') as HTMLElement).render(<App signIns={signIns} />);
