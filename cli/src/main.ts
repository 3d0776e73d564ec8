import { run } from './program.ts';

await run(process.argv.slice(2));
// The NATS client keeps the socket of an attempt that a hung server never answered, which would hold the process.
setTimeout(() => process.exit(), 1000).unref();
