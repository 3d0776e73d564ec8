// The flags of an import, and which of them go together.
import { resolve } from 'node:path';
import { UsageError, type Transfer } from '@fanline/platform';
import { TRANSFERS } from '../features.ts';
import type { CellOptions } from './cells.ts';
import { UTC_OFFSET } from './times.ts';

export interface ImportOptions extends Omit<CellOptions, 'isExport'> {
  as?: string;
  columns?: string;
  header?: boolean;
  ignoreColumns?: string;
  extraColumns?: string;
  /** The dotted path to the rows of a JSON document. */
  rows?: string;
  encoding?: string;
  sync?: boolean;
  force?: boolean;
  keepOrphans?: boolean;
  dryRun?: boolean;
  skipInvalid?: boolean;
  forgetSkipped?: boolean;
  undirected?: boolean;
  idMap?: string;
  /** A file, or for a whole folder's import a folder. */
  rejects?: string;
  /** Set for `import all`, where a flag applies to the kinds that it fits. */
  isFolder?: boolean;
}

function faultOf(
  { name, required, isPair, hasOwnWords, columns }: Transfer,
  options: ImportOptions,
): string | null {
  if (options.as !== undefined && required < 2)
    return `--as is for one account's own list, such as its follows, and not for ${name}`;
  if (options.undirected && (!isPair || hasOwnWords || options.as !== undefined))
    return '--undirected is for a file of pairs of accounts, without --as';
  if (options.keepOrphans && !('reply_to' in columns))
    return `--keep-orphans is for posts, and not for ${name}`;
  return options.extraColumns && !('data' in columns)
    ? `--extra-columns is for kinds that have data, and not for ${name}`
    : null;
}

function checkEncoding(encoding?: string): void {
  try {
    new TextDecoder(encoding).decode();
  } catch {
    throw new UsageError(`--encoding ${encoding} is unknown; try windows-1252 or utf-16le`);
  }
}

export function checkOptions(files: { kind: Transfer; path: string }[], options: ImportOptions): void {
  const { isFolder, idMap, rejects } = options;
  const paths = [...files.map(({ path }) => path), idMap, rejects].flatMap((path) =>
    path ? resolve(path) : [],
  );
  const fault = [
    isFolder &&
      (options.as ?? options.rows ?? options.undirected) !== undefined &&
      '--as, --rows and --undirected are for one file, not for `import all`',
    isFolder &&
      options.columns
        ?.split(',')
        .some((pair) => !files.some(({ kind }) => pair.trim().startsWith(`${kind.name}.`))) &&
      "with `import all`, each pair of --columns starts with the kind of one of the folder's files, as in posts.text=body",
    !isFolder && files.map(({ kind }) => faultOf(kind, options)).find(Boolean),
    options.extraColumns
      ?.split(',')
      .some((place) => !(isFolder ? /^((users|spaces|posts)\.)?data$/ : /^data$/).test(place)) &&
      '--extra-columns takes data, or with `import all` also users.data, spaces.data or posts.data',
    options.force && !options.sync && '--force is for --sync',
    idMap && options.dryRun && '--id-map needs a real import, since a dry run keeps none of its ids',
    (idMap ?? rejects) &&
      new Set(paths).size < paths.length &&
      '--rejects and --id-map each need a file of their own, and not one that is being imported',
    options.utcOffset && !UTC_OFFSET.test(options.utcOffset) && '--utc-offset must look like +02:00',
  ].find(Boolean);
  if (fault) throw new UsageError(fault);
  checkEncoding(options.encoding);
}

/** The items of a flag's list that start with this kind, as `posts.text=body` does, or with no kind. */
function itemsFor({ name }: Transfer, list?: string): string[] {
  return (list?.split(',') ?? []).flatMap((given) => {
    const item = given.trim();
    const kind = TRANSFERS.find((other) => item.startsWith(`${other.name}.`));
    if (!kind) return item;
    return kind.name === name ? item.slice(name.length + 1) : [];
  });
}

/** The flags as they apply to the file of one kind. */
export function optionsFor(kind: Transfer, options: ImportOptions): ImportOptions {
  if (!options.isFolder) return { ...options, extraColumns: options.extraColumns && 'data' };
  return {
    ...options,
    columns: itemsFor(kind, options.columns).join() || undefined,
    ignoreColumns: itemsFor(kind, options.ignoreColumns).join() || undefined,
    extraColumns: itemsFor(kind, options.extraColumns)[0],
  };
}
