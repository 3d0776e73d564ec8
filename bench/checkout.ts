import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

/** Why the folder cannot serve as another side, or null if it can. */
export async function checkoutFault(folder: string): Promise<string | null> {
  if (!existsSync(join(folder, '.git')))
    return `${folder} is not a git checkout; make one with: git worktree add ${folder} COMMIT`;
  const head = await execa('git', ['-C', folder, 'rev-parse', 'HEAD'], { reject: false });
  if (head.failed) return `git cannot read ${folder}: ${head.stderr.split('\n')[0]}`;
  if (!['node_modules', 'cli/dist/main.js'].every((path) => existsSync(join(folder, path))))
    return `${folder} is not built; run \`npm run build\` there`;
  return null;
}
