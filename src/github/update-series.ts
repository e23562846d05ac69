import * as v from 'valibot';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { sha256 } from '../disk/tree.js';
import { Author, type GitHubApi } from './api.js';

const PullRequestSchema = v.object({
  number: v.number(),
  html_url: v.string(),
  state: v.string(),
  user: Author,
  body: v.nullish(v.string(), ''),
  head: v.object({ ref: v.string(), sha: v.string(), repo: v.nullable(v.object({ full_name: v.string() })) }),
});
const MARKER = /^<!-- skillkeep update ([0-9a-f]+) -->/;

export type PullRequest = v.InferOutput<typeof PullRequestSchema>;

/**
 * The pull requests that update one project on one branch. Each set of updates gets its own, which is never pushed
 * to again. So an approval, or a merge that is set to happen by itself, covers only the files that were reviewed.
 */
export class UpdateSeries {
  readonly #api: GitHubApi;
  readonly #baseBranch: string;
  readonly #prefix: string;
  #login: string | undefined;

  /** `selection` is whatever tells this series from others on the branch. */
  constructor(api: GitHubApi, baseBranch: string, selection: unknown) {
    this.#api = api;
    this.#baseBranch = baseBranch;
    this.#prefix = `skillkeep/update-${sha256(JSON.stringify([baseBranch, selection])).slice(0, 6)}-`;
  }

  /** The pull request with these updates: one that is open, or that somebody has closed. */
  async find(digest: string): Promise<PullRequest | undefined> {
    const head = `${this.#api.repository.split('/')[0]}:${this.#branch(digest)}`;
    const found = await this.#fetchOwn({ head, state: 'all' });
    return found.find(({ state }) => state === 'open') ?? found[0];
  }

  async open(digest: string, commit: string, title: string, markdown: string): Promise<PullRequest> {
    const head = this.#branch(digest);
    await this.#api
      .send('POST', 'git/refs', v.unknown(), { ref: `refs/heads/${head}`, sha: commit })
      .catch((error: unknown) => {
        if (!(error instanceof SkillkeepError && /already exists/.test(error.message))) throw error;
        const message = `The branch ${head} is there already, without its pull request.`;
        throw new SkillkeepError('already-exists', message, 'Delete the branch, and run the job again.');
      });
    const body = `<!-- skillkeep update ${commit} -->\n${markdown}`;
    try {
      return await this.#api.send('POST', 'pulls', PullRequestSchema, {
        title,
        body,
        head,
        base: this.#baseBranch,
      });
    } catch (error) {
      // After any other failure, the pull request may have been made all the same.
      if (hasCode(error, 'github-forbidden', 'rate-limited')) await this.#deleteBranch(head);
      throw error;
    }
  }

  /** Closes the open ones but `current`. One that somebody has pushed to is their work, and is kept. */
  async closeOthers(
    current: PullRequest | undefined,
  ): Promise<{ closed: PullRequest[]; kept: PullRequest[] }> {
    const others = (await this.#fetchOwn({ state: 'open' })).filter(
      ({ number }) => number !== current?.number,
    );
    const closed = others.filter(({ body, head }) => MARKER.exec(body)?.[1] === head.sha);
    for (const { number, body: old, head } of closed) {
      // Without its marker, `find` does not take it for one that was turned down.
      const body = old.replace(MARKER, current ? `Replaced by #${current.number}.\n` : 'No longer needed.\n');
      await this.#api.send('PATCH', `pulls/${number}`, v.unknown(), { state: 'closed', body });
      await this.#deleteBranch(head.ref);
    }
    return { closed, kept: others.filter((each) => !closed.includes(each)) };
  }

  #branch(digest: string): string {
    return this.#prefix + digest.slice(0, 12);
  }

  async #deleteBranch(name: string): Promise<void> {
    await this.#api.send('DELETE', `git/refs/heads/${name}`, v.unknown());
  }

  /** A fork can give its branch any name, and its body the marker. */
  async #fetchOwn(query: Record<string, string>): Promise<PullRequest[]> {
    const all = await this.#api.fetchAll('pulls', PullRequestSchema, { ...query, base: this.#baseBranch });
    this.#login ??= await this.#api.fetchLogin();
    return all.filter(
      ({ user, head, body, state }) =>
        user?.login === this.#login &&
        head.repo?.full_name === this.#api.repository &&
        head.ref.startsWith(this.#prefix) &&
        /^[\w/-]+$/.test(head.ref) &&
        (state === 'open' || MARKER.test(body)),
    );
  }
}
