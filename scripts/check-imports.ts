// A workspace may import only the workspaces before it in its line, by name and never by a path into them.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const MAY_IMPORT: Record<string, string[]> = {
  prisma: [],
  platform: ['prisma'],
  'subgraphs/users': ['platform'],
  'subgraphs/posts': ['platform', 'users'],
  'subgraphs/feed': ['platform', 'users', 'posts'],
  gateway: ['platform'],
  cli: ['platform', 'users', 'posts', 'feed', 'gateway'],
};
const ONLY_IN: Record<string, string> = {
  '@apollo/gateway': 'gateway/src/federation/apollo-gateway.ts',
  nats: 'platform/src/stores/nats.ts',
};

function isAllowed(workspace: string, file: string, target: string): boolean {
  if (target.startsWith('@fanline/'))
    return MAY_IMPORT[workspace]?.includes(target.slice('@fanline/'.length)) ?? false;
  if (!target.startsWith('.')) return (ONLY_IN[target] ?? file) === file;
  const path = join(dirname(file), target);
  return path === 'package.json' || !relative(workspace, path).startsWith('..');
}

for (const workspace of Object.keys(MAY_IMPORT)) {
  const names = readdirSync(join(workspace, 'src'), { recursive: true, encoding: 'utf8' });
  for (const file of names
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(workspace, 'src', name))) {
    for (const [, target = ''] of readFileSync(file, 'utf8').matchAll(
      /(?:from |import |import\()'([^']+)'/g,
    )) {
      if (isAllowed(workspace, file, target)) continue;
      console.error(`${file} may not import ${target}`);
      process.exitCode = 1;
    }
  }
}
