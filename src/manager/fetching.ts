import { withTypedErrors } from '../core/errors.js';
import { Fetcher } from '../sources/fetcher.js';
import type { NetworkOptions } from '../sources/source.js';
import { Layout, type ScopeOptions } from './layout.js';

/** Runs `work` with access to sources. What was fetched can be read until it ends. */
export function fetching<Result>(
  options: ScopeOptions & NetworkOptions,
  work: (fetcher: Fetcher, layout: Layout) => Promise<Result>,
): Promise<Result> {
  return withTypedErrors(async () => {
    const layout = Layout.of(options);
    const fetcher = new Fetcher(layout.places, layout.scope, options);
    try {
      return await work(fetcher, layout);
    } finally {
      fetcher.scratch.close();
    }
  });
}
