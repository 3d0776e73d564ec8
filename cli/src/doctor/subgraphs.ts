import { checkBackendOnly, Supergraph } from '@fanline/gateway';
import type { Runtime } from '@fanline/platform';
import { advice, fault, faultFrom, ok, type Finding } from './finding.ts';

export async function checkSubgraphs(runtime: Runtime): Promise<Finding[]> {
  const supergraph = new Supergraph(runtime);
  await supergraph.refresh();
  const findings = runtime.config.EXTRA_SUBGRAPHS.map(({ name }) => {
    if (supergraph.added.has(name)) return ok(`${name} composes`);
    const cause = supergraph.faults.get(name);
    return fault(
      cause
        ? `${name} does not compose: ${cause}`
        : `${name} gives no schema; check its address, and that it answers { _service { sdl } } with no token`,
    );
  });
  if (supergraph.leftOut.size > 0)
    findings.push(
      advice(
        `Added subgraphs use some built-in names, so these are left out: ${[...supergraph.leftOut].join(', ')}`,
      ),
    );
  try {
    checkBackendOnly(runtime, [...supergraph.added.values()]);
  } catch (error) {
    findings.push(faultFrom(error));
  }
  return findings;
}
