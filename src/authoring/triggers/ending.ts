/** How a run ended. */
export type Ending =
  /** Of several skills in one reply, the one under test or else the first. */
  | { readonly kind: 'loaded'; readonly skill: string }
  /** The model went to work, or kept looking around, without a skill. */
  | { readonly kind: 'stopped'; readonly tool: string }
  | { readonly kind: 'answered' }
  /** With `isClientFault`, the client broke down, and other cases are likely to fare no better. */
  | { readonly kind: 'error'; readonly error: RunError; readonly isClientFault: boolean };

export interface RunError {
  readonly message: string;
  readonly hint: string;
}

export function failed({ message, hint }: RunError, { isClientFault = false } = {}): Ending {
  return { kind: 'error', error: { message, hint }, isClientFault };
}

export function rivalError(path: string): RunError {
  return {
    message: `It also sees ${path}, which has the skill's name and another description.`,
    hint: 'Update that copy, or turn it off, as with "skillkeep disable -g".',
  };
}
