import { isAbsolute, relative, sep } from 'node:path';

/** True for `folder` itself too. It compares text, so resolve links first where they matter. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Whether a path within a tree, with `/`, is `folder` or lies below it. The root is `''`. */
export function isWithin(folder: string, path: string): boolean {
  return folder === '' || `${path}/`.startsWith(`${folder}/`);
}
