// Imports point one way: between workspaces, between the features of a subgraph, and between files. Types count too.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import type { IConfiguration, ICruiseResult, IForbiddenRuleType } from 'dependency-cruiser';
import { execa } from 'execa';
import { loadSubgraphs } from './load-subgraphs.ts';

const subgraphs = await loadSubgraphs();
const subgraphFolders = subgraphs.map(({ name }) => `subgraphs/${name}`);

const MAY_IMPORT: Record<string, string[]> = {
  prisma: [],
  platform: ['prisma'],
  ...Object.fromEntries(
    subgraphFolders.map((folder, index) => [folder, ['platform', ...subgraphFolders.slice(0, index)]]),
  ),
  gateway: ['platform'],
  react: [],
  cli: ['platform', 'gateway', ...subgraphFolders],
};

/** Libraries that only one place may know. */
const ONLY_IN = {
  '@apollo/gateway': 'gateway/src/federation/apollo-gateway.ts',
  '@opentelemetry': 'platform/src/telemetry/sdk.ts',
  nats: 'platform/src/stores/nats',
  pg: 'platform/src/postgres/',
};

const startingWith = (paths: string[]): string[] => paths.map((path) => `^${path}`);

const workspaceRules = Object.entries(MAY_IMPORT).map(([workspace, others]) => ({
  name: `${workspace} may import only the index.ts of ${others.join(', ') || 'no workspace'}`,
  from: { path: `^${workspace}/src/` },
  to: {
    path: startingWith(Object.keys(MAY_IMPORT).map((other) => `${other}/`)),
    pathNot: startingWith([`${workspace}/`, ...others.map((other) => `${other}/src/(index|settings).ts`)]),
  },
}));

const featureRules = subgraphs.flatMap(({ name, features }) => {
  const root = `subgraphs/${name}/src`;
  const names = features.map((feature) => feature.name);
  const stray = readdirSync(root).find((entry) => ![...names, 'index.ts', 'generated'].includes(entry));
  if (stray) throw new Error(`${root}/${stray} is not the folder of a feature in ${root}/index.ts`);
  return names.map((feature, index) => ({
    name: `${feature} may import only the features before it in ${root}/index.ts`,
    from: { path: `^${root}/${feature}/` },
    to: {
      path: `^${root}/`,
      pathNot: startingWith(names.slice(0, index + 1).map((earlier) => `${root}/${earlier}/`)),
    },
  }));
});

const forbidden: IForbiddenRuleType[] = [
  ...workspaceRules,
  ...featureRules,
  ...Object.entries(ONLY_IN).map(([library, place]) => ({
    name: `only ${place} may import ${library}`,
    from: { pathNot: `^${place}` },
    to: { path: `^node_modules/${library}/` },
  })),
  { name: 'files may not import one another in a cycle', from: {}, to: { circular: true } },
  { name: 'the import cannot be followed', from: {}, to: { couldNotResolve: true } },
];

const configuration: IConfiguration = {
  forbidden,
  options: {
    // TypeScript 7 has no parser that the library can call.
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '/generated/' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};

// The library runs as a command, because it cannot load its parser in a process that runs under tsx.
const CONFIG_FILE = 'node_modules/.cache/import-rules.json';
mkdirSync('node_modules/.cache', { recursive: true });
writeFileSync(CONFIG_FILE, JSON.stringify(configuration));
const sources = Object.keys(MAY_IMPORT).map((workspace) => `${workspace}/src`);
const { stdout } = await execa({
  preferLocal: true,
})`depcruise --config ${CONFIG_FILE} --output-type json ${sources}`;
const { violations, totalCruised } = (JSON.parse(stdout) as ICruiseResult).summary;
if (totalCruised === 0) throw new Error('No source file could be read');
for (const { from, to, rule } of violations) {
  console.error(`${from} imports ${to}: ${rule.name}`);
  process.exitCode = 1;
}
