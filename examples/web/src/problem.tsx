import type { ReactNode } from 'react';

/** Fanline's error messages are written for clients, so they are shown as they come. */
export const Problem = ({ error }: { error?: { message: string } }): ReactNode =>
  error && (
    <p className="problem" role="alert">
      {error.message}
    </p>
  );
