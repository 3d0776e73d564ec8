export type { Endpoint } from './endpoint.ts';
export { gatewayEndpoint, subgraphEndpoint } from './create-endpoint.ts';
export { createServer, type Readiness } from './server.ts';
