import { useSyncExternalStore, type ReactNode } from 'react';

const MINUTE_MS = 60_000;
const day = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
const dayAndYear = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });
const inFull = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

function ageOf(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / MINUTE_MS);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return (date.getFullYear() === new Date().getFullYear() ? day : dayAndYear).format(date);
}

function everyMinute(notify: () => void): () => void {
  const timer = setInterval(notify, MINUTE_MS);
  return () => clearInterval(timer);
}

export const fullTime = (iso: string): string => inFull.format(new Date(iso));

export const Time = ({ iso }: { iso: string }): ReactNode => (
  <time dateTime={iso} title={fullTime(iso)}>
    {useSyncExternalStore(everyMinute, () => ageOf(new Date(iso)))}
  </time>
);
