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

  constructor(private readonly getToken: GetToken) {}

  async current(): Promise<Token> {
    return this.#renewal ?? this.getToken({ renew: false });
  }

  async replace(refused: Token): Promise<Token> {
    const token = await this.current();
    if (token !== refused) return token;
    return (this.#renewal ??= Promise.resolve(this.getToken({ renew: true })).finally(
      () => (this.#renewal = undefined),
    ));
  }
}
