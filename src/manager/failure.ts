import { asSkillkeepError } from '../core/errors.js';

/** Why one row of a result failed. */
export interface Failure {
  readonly code: string;
  readonly message: string;
  readonly hint: string;
}

/** An abort is no row's own failure, and stops the whole run. */
export function failureOf(error: unknown, signal?: AbortSignal): Failure {
  signal?.throwIfAborted();
  const { code, message, hint } = asSkillkeepError(error);
  return { code, message, hint };
}
