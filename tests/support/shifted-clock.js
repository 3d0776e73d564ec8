// Loaded before the product. The clock starts CLOCK_BEHIND_MS late, and SIGUSR2 steps it back by 20 seconds.
let behind = Number(process.env.CLOCK_BEHIND_MS ?? 0);
process.on('SIGUSR2', () => (behind += 20_000));

const realNow = Date.now;
Date.now = () => realNow() - behind;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
