#!/usr/bin/env node
// graphql drops its slow development checks only if this is set before it loads.
process.env.NODE_ENV ??= 'production';
await import('../dist/main.js');
