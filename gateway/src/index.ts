export type { Endpoint } from './endpoint.ts';
export { gatewayEndpoint, subgraphEndpoint } from './create-endpoint.ts';
export { checkBackendOnly } from './federation/backend-only.ts';
export { Supergraph } from './federation/supergraph.ts';
export { loadPlugins } from './host/plugins.ts';
export { createServer, type Readiness } from './server.ts';
