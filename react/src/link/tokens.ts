import { Problem } from '../problem.ts';

export type Token = string | null | undefined;

/**
 * Gives the current token, or nothing for a caller who is signed out. It is called for each request.
 * `renew` is true when Fanline has refused the last token, so a cached one will not do.
 */
export type GetToken = (options: { renew: boolean }) => Token | Promise<Token>;

export const credentialsOf = (token: Token): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

/** Requests that are refused together share one renewal, since a refresh token may be good for only one. */
export class Tokens {
  #renewal?: Promise<Token>;
  #isClosed = false;

  constructor(private readonly getToken: GetToken) {}

  async current(): Promise<Token> {
    return this.#unlessClosed(() => this.#renewal ?? this.getToken({ renew: false }));
  }

  async replace(refused: Token): Promise<Token> {
    const token = await this.current();
    if (token !== refused) return token;
    this.#renewal ??= this.#unlessClosed(() => this.getToken({ renew: true })).finally(
      () => (this.#renewal = undefined),
    );
    return this.#renewal;
  }

  /** The next token may be another account's, and a write that is still waiting must not go out under it. */
  close(): void {
    this.#isClosed = true;
  }

  async #unlessClosed(get: () => ReturnType<GetToken>): Promise<Token> {
    const token = this.#isClosed ? undefined : await get();
    if (this.#isClosed) throw new Problem('This connection to Fanline is closed', { code: 'CLOSED' });
    return token;
  }
}
