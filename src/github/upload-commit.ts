import { isUtf8 } from 'node:buffer';
import * as v from 'valibot';
import { SkillkeepError } from '../core/errors.js';
import type { GitHubApi } from './api.js';
import type { TrialUpdate } from './trial-update.js';

const Created = v.object({ sha: v.pipe(v.string(), v.hexadecimal()) });
/** GitHub ends a request after 10 s, so a large change goes up as several trees, each on top of the last. */
const FILES_PER_TREE = 100;
const MOST_INLINE_BYTES = 256 * 1024;

/** Makes the commit through the API, so that git needs no token, and GitHub signs it for a bot. Gives its id. */
export async function uploadCommit(api: GitHubApi, trial: TrialUpdate, message: string): Promise<string> {
  const { checkout, files, review } = trial;
  const create = async (kind: string, body: object): Promise<string> =>
    (await api.send('POST', `git/${kind}`, Created, body)).sha;
  const known = new Set(files.map(({ oldId }) => oldId));
  const upload = async (id: string | undefined): Promise<object> => {
    if (!id || known.has(id)) return { sha: id ?? null };
    const bytes = checkout.readBlob(id);
    // GitHub takes only 80 writes a minute, so text goes inside its tree's request.
    const isText = bytes.length > 0 && isUtf8(bytes) && !bytes.includes(0);
    if (isText && bytes.length <= MOST_INLINE_BYTES) return { content: bytes.toString() };
    known.add(id);
    return { sha: await create('blobs', { content: bytes.toString('base64'), encoding: 'base64' }) };
  };
  let tree = await checkout.readId('HEAD^{tree}');
  for (let at = 0; at < files.length; at += FILES_PER_TREE) {
    const entries: object[] = [];
    for (const { path, mode, id } of files.slice(at, at + FILES_PER_TREE)) {
      entries.push({ path, mode, type: 'blob', ...(await upload(id)) });
    }
    tree = await create('trees', { base_tree: tree, tree: entries });
  }
  if (tree !== trial.tree) {
    const fault = `GitHub made the tree ${tree} of files that are ${trial.tree} here, so they are not the reviewed ones.`;
    throw new SkillkeepError('github-failed', fault, 'Run "skillkeep update" yourself, and commit that.');
  }
  return create('commits', { message, tree, parents: [review.base] });
}
