import * as v from 'valibot';
import { sha256 } from '../disk/tree.js';
import { Author, type GitHubApi } from './api.js';

export interface Comment {
  readonly pullRequest: number;
  /** Each project of a monorepo has a comment of its own. */
  readonly projectFolder: string;
  readonly markdown: string;
  /** If not, it only takes the place of an earlier one. */
  readonly isNews: boolean;
}

const Posted = v.object({
  id: v.number(),
  user: Author,
  body: v.nullish(v.string(), ''),
  html_url: v.string(),
});

/** Posts the comment, or rewrites the one from an earlier run. Gives its address, if there is one. */
export async function postComment(api: GitHubApi, comment: Comment): Promise<string | undefined> {
  const marker = `<!-- skillkeep review ${sha256(comment.projectFolder).slice(0, 12)} -->`;
  const body = `${marker}\n${comment.markdown}`;
  const path = `issues/${comment.pullRequest}/comments`;
  const marked = (await api.fetchAll(path, Posted)).filter((each) => each.body.startsWith(marker));
  // Anyone can write the marker, and could edit a review that was put in their comment.
  const login = marked.length > 0 && (await api.fetchLogin());
  const own = marked.find(({ user }) => user?.login === login);
  if (!own) return comment.isNews ? (await api.send('POST', path, Posted, { body })).html_url : undefined;
  if (own.body !== body) await api.send('PATCH', `issues/comments/${own.id}`, Posted, { body });
  return own.html_url;
}
