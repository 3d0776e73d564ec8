// The operator's own restrictions on who may run what. They cover the fields of added subgraphs too.
import { Refusal, type Caller, type Config } from '@fanline/platform';
import { OperationTypeNode } from 'graphql';
import { rootFieldsOf, type Operation } from '../executor.ts';

// Code generators, GraphiQL and other gateways read the schema before anybody has signed in.
const SCHEMA_FIELDS = new Set(['__typename', '__schema', '__type', '_service']);

// These two do the same, so keeping one for the backend must not leave the other open.
const TWINS: Record<string, string> = { editPost: 'updatePost', updatePost: 'editPost' };

/** Refuses the whole operation, so that none of it runs. */
export function checkAccess(config: Config, caller: Caller, operation: Operation): void {
  if (caller.isService) return;
  if (config.REQUIRE_SIGN_IN && caller.subject === null) {
    if (rootFieldsOf(operation).some((name) => !SCHEMA_FIELDS.has(name)))
      throw new Refusal('UNAUTHENTICATED', 'Sign in first: send a token');
  }
  if (operation.definition.operation !== OperationTypeNode.MUTATION) return;
  const kept = rootFieldsOf(operation).find((name) =>
    config.BACKEND_ONLY.some((it) => it === name || TWINS[it] === name),
  );
  if (kept) throw new Refusal('FORBIDDEN', `Only the app's backend may call ${kept}`);
}
