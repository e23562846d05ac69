import { OBJECT, type OptionTypes, TEXT } from '../core/options.js';
/** Claude Code's short names for models, with the ids that it gives them. */
export const MODEL_ALIASES: Readonly<Record<string, string>> = {
  fable: 'claude-fable-5-2',
  opus: 'claude-opus-5-6',
  sonnet: 'claude-sonnet-5-6',
  haiku: 'claude-haiku-5-5',
};

export interface ModelOptions {
  /** What `model: inherit` resolves to. */
  readonly inheritModel?: string;
  /** Ids by alias. They add to the built-in table, and win over it. */
  readonly models?: Readonly<Record<string, string>>;
}

export const MODEL_OPTIONS: OptionTypes<ModelOptions> = { inheritModel: TEXT, models: OBJECT };

export function isModelAlias(model: string): boolean {
  return /^inherit$/i.test(model) || Object.hasOwn(MODEL_ALIASES, model.toLowerCase());
}

export function resolveModel(model: string, { inheritModel, models }: ModelOptions): string | undefined {
  if (/^inherit$/i.test(model)) return inheritModel;
  const table = new Map(Object.entries({ ...MODEL_ALIASES, ...models }));
  return table.get(model) ?? table.get(model.toLowerCase()) ?? model;
}
