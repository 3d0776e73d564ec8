function required(name: string, what: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} to ${what}`);
  return value;
}

const FROM_WEB_PUSH = 'the key from `npx web-push generate-vapid-keys`';

export const settings = {
  // During a rotation Fanline signs with both of its secrets, so the first is enough.
  webhookSecret: String(required('WEBHOOK_SECRET', "Fanline's").split(',')[0]),
  databaseUrl: required('PUSH_DATABASE_URL', 'the address of a Postgres database'),
  vapid: {
    subject: required('VAPID_SUBJECT', 'a mailto: or https: address at which a push service can reach you'),
    publicKey: required('VAPID_PUBLIC_KEY', FROM_WEB_PUSH),
    privateKey: required('VAPID_PRIVATE_KEY', FROM_WEB_PUSH),
  },
  fanlineUrl: process.env.FANLINE_URL ?? 'http://127.0.0.1:4000/graphql',
  extraOrigins: process.env.PUSH_EXTRA_ORIGINS?.split(',') ?? [],
  host: process.env.PUSH_HOST ?? '127.0.0.1',
  port: Number(process.env.PUSH_PORT ?? 4003),
};
