import { SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { isWithin } from '../core/paths.js';
import { bytesOf, type Tree, type TreeFile } from './tree.js';

const MOST_LINK_HOPS = 40;
const MOST_LINK_BYTES = 4096;
const BAD_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

/** One spelling for all the names that macOS or Windows take for the same file. */
function folded(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

/** `.git`, in any spelling that some file system takes for it. */
export function isGitFolder(path: string): boolean {
  return /(?:^|\/)(?:\.git[. ]*|git~1)(?:\/|$)/i.test(path.replace(/\p{Cf}/gu, ''));
}

export function isUnwritableOnWindows(path: string): boolean {
  return BAD_ON_WINDOWS.test(path);
}

/** Why a path from outside must not be written, if it must not. */
export function pathFault(path: string): string | undefined {
  if (/^[a-z]:|\\|(?:^|\/)\.{0,2}(?:\/|$)/i.test(path)) return 'could leave the folder';
  if (/[\p{Cc}\uFFFD]/u.test(path)) return 'holds a control character, or is not UTF-8';
  if (isGitFolder(path)) return "is one of git's own files";
  return process.platform === 'win32' && isUnwritableOnWindows(path) ? 'cannot exist on Windows' : undefined;
}

export function checkSizes(files: readonly { readonly size: number }[], subject: string): void {
  checkLimit('skillFiles', files.length, subject);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  checkLimit('skillBytes', bytes, subject);
}

/** Throws unless the tree can be written on any file system without touching anything outside its folder. */
export function checkTree(tree: Tree, subject: string): void {
  checkSizes(tree, subject);
  const refuse = (path: string, fault: string): never => {
    const hint = 'Ask its author to fix it, or install from a fixed copy.';
    throw new SkillkeepError('unsafe-path', `${subject} is refused: "${path}" ${fault}.`, hint);
  };
  const spellings = new Map<string, string>();
  for (const { path } of tree) {
    const fault = pathFault(path);
    if (fault) refuse(path, fault);
    const parts = path.split('/');
    for (let depth = 1; depth <= parts.length; depth++) {
      const name = parts.slice(0, depth).join('/');
      const spelling = depth < parts.length ? `${name}/` : name;
      const other = spellings.get(folded(name));
      if (other !== undefined && (other !== spelling || depth === parts.length)) {
        refuse(path, `and "${other}" are one name on some file systems`);
      }
      spellings.set(folded(name), spelling);
    }
  }
  const links = linksOf(tree);
  for (const { path, kind } of tree) {
    if (kind === 'link' && follow(links, path) === undefined) {
      refuse(path, 'is a link that leaves the skill, or loops');
    }
  }
}

/** The path that `path` leads to through the tree's links; undefined if it leaves the tree or loops. */
export function resolveInTree(tree: Tree, path: string): string | undefined {
  return follow(linksOf(tree), path);
}

/** Where each link leads, for those that stay inside the tree. The root is ''. */
export function linkTargets(tree: Tree): Map<string, string> {
  const links = linksOf(tree);
  return new Map(
    tree.flatMap(({ kind, path }) => {
      const target = kind === 'link' ? follow(links, path) : undefined;
      return target === undefined ? [] : [[path, target] as const];
    }),
  );
}

/** The ordinary files, under their own paths and under each link that leads to them. */
export function withLinksFollowed(tree: Tree): Tree {
  const files = tree.filter(({ kind }) => kind !== 'link');
  const linked: TreeFile[] = [];
  for (const [link, target] of files.length < tree.length ? linkTargets(tree) : []) {
    // A link to a folder around itself adds no file that is not there already.
    for (const file of isWithin(target, link) ? [] : files.filter(({ path }) => isWithin(target, path))) {
      checkLimit('skillFiles', linked.push({ ...file, path: link + file.path.slice(target.length) }), link);
    }
  }
  return [...files, ...linked];
}

/** Each folder below a tree's root, as a tree that needs nothing outside itself. */
export function subtrees(tree: Tree): Map<string, Tree> {
  const byFolder = new Map<string, TreeFile[]>();
  for (const file of withLinksFollowed(tree)) {
    for (const { index } of file.path.matchAll(/\//g)) {
      const [folder, inner] = [file.path.slice(0, index), { ...file, path: file.path.slice(index + 1) }];
      byFolder.get(folder)?.push(inner) ?? byFolder.set(folder, [inner]);
    }
  }
  return byFolder;
}

function linksOf(tree: Tree): Map<string, string> {
  const links = tree.filter(({ kind }) => kind === 'link');
  return new Map(
    links.map((link) => [folded(link.path), link.size > MOST_LINK_BYTES ? '' : bytesOf(link).toString()]),
  );
}

/** Steps as the system does, since `..` after a link does not undo the name before it. */
function follow(links: ReadonlyMap<string, string>, path: string): string | undefined {
  const reached: string[] = [];
  const ahead = path.split('/');
  let hops = 0;
  for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part === '' || part === '.') continue;
    if (part === '..') {
      if (reached.pop() === undefined) return undefined;
      continue;
    }
    const target = links.get(folded([...reached, part].join('/')));
    if (target === undefined) reached.push(part);
    else if (/^$|^\/|^[a-z]:|[\\\0]/i.test(target) || ++hops > MOST_LINK_HOPS) return undefined;
    else ahead.unshift(...target.split('/'));
  }
  return reached.join('/');
}
