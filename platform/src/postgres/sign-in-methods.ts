// The server chooses how a client signs in, and the `pg` package obeys. So a false server could ask for the plain password,
// or for none. psql's `channel_binding` and `require_auth` prevent that, and this file does the same.
import pg from 'pg';

/** As `require_auth` names them. The last is SCRAM with channel binding. */
export const METHODS = ['none', 'password', 'md5', 'scram-sha-256', 'scram-sha-256-plus'] as const;
export type Method = (typeof METHODS)[number];

type Options = pg.ClientConfig & { enableChannelBinding?: boolean };

/** Hangs up before `pg` hears a request that is not allowed. */
function guard(connection: pg.Connection, allowed: Method[], canBind: boolean): void {
  const emit = connection.emit.bind(connection);
  let asked: Method = 'none';
  // With SCRAM the server proves that it knows the password, in its last message.
  let owesProof = false;
  let hasFailed = false;
  const refuse = (fault: string): false => {
    hasFailed = true;
    connection.stream.destroy(
      new Error(`The server ${fault}, which the address's channel_binding or require_auth forbids`),
    );
    return false;
  };
  connection.emit = (event: string, message?: { mechanisms?: string[] }): boolean => {
    if (event === 'error') hasFailed = true;
    if (!/^authentication|^readyForQuery$/.test(event)) return emit(event, message);
    if (hasFailed) return false;
    if (event === 'authenticationCleartextPassword') asked = 'password';
    if (event === 'authenticationMD5Password') asked = 'md5';
    if (event === 'authenticationSASL') {
      asked =
        canBind && message?.mechanisms?.includes('SCRAM-SHA-256-PLUS')
          ? 'scram-sha-256-plus'
          : 'scram-sha-256';
      owesProof = true;
    }
    if (event === 'authenticationSASLFinal') owesProof = false;
    if (!allowed.includes(asked)) return refuse(`asks for the sign-in method "${asked}"`);
    if (event === 'readyForQuery') {
      if (owesProof) return refuse('has not proved that it knows the password');
      Reflect.deleteProperty(connection, 'emit');
    }
    return emit(event, message);
  };
}

export function clientThatAllows(allowed: Method[]): typeof pg.Client {
  if (allowed.length === METHODS.length) return pg.Client;
  return class extends pg.Client {
    constructor(options?: string | Options) {
      super(options);
      guard(this.connection, allowed, typeof options === 'object' && options.enableChannelBinding === true);
    }
  };
}
