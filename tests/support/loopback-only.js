// Loaded into a process with --import. It stops every connection to another machine before it starts, and says so.
import { Socket } from 'node:net';

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = first?.host ?? (typeof second === 'string' ? second : 'localhost');
  if (['127.0.0.1', '::1', 'localhost'].includes(host)) return connect.apply(this, args);
  console.error(`stopped a connection to ${host}`);
  return this.destroy(new Error('Only loopback is allowed'));
};
