export type { Endpoint } from './endpoint.ts';
export { gatewayEndpoint, subgraphEndpoint } from './endpoints.ts';
export { createServer, type Readiness, type ServerParts } from './server.ts';
