import { SkillkeepError } from './errors.js';
import { isRecord } from './records.js';
import { didYouMean } from './suggest.js';

/** What the value of an option must be. */
export interface OptionType {
  accepts(value: unknown): boolean;
  /** Completes the hint "Pass …". */
  readonly expected: string;
}

/** The type of every option of a function. The compiler finds an option that is missing here. */
export type OptionTypes<Options> = { readonly [Key in keyof Options]-?: OptionType };

export const TEXT: OptionType = { accepts: (value) => typeof value === 'string', expected: 'a string' };
export const NUMBER: OptionType = { accepts: (value) => typeof value === 'number', expected: 'a number' };
export const FLAG: OptionType = { accepts: (value) => typeof value === 'boolean', expected: 'true or false' };
export const CALLBACK: OptionType = {
  accepts: (value) => typeof value === 'function',
  expected: 'a function',
};
export const LIST: OptionType = { accepts: Array.isArray, expected: 'a list' };
export const TEXTS: OptionType = {
  accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts),
  expected: 'a list of strings',
};
export const OBJECT: OptionType = { accepts: isRecord, expected: 'an object' };
/** For a value that is checked where it is used. */
export const ANY: OptionType = { accepts: () => true, expected: 'any value' };

export function oneOf(...values: readonly string[]): OptionType {
  const expected = values.map((value) => `"${value}"`).join(' or ');
  return { accepts: (value) => values.includes(value as string), expected };
}

/** An object that `source` makes, known by one of its methods. A forgotten `await` fails here, near its cause. */
export function madeBy(source: string, method: string): OptionType {
  return { accepts: (value) => isRecord(value) && typeof value[method] === 'function', expected: source };
}

/** Throws on an option that the function `owner` does not have or cannot use. Ignoring one could drop a restriction. */
export function checkOptions<Options>(owner: string, options: Options, types: OptionTypes<Options>): void {
  const known: Readonly<Record<string, OptionType>> = types;
  if (!isRecord(options) || options instanceof Promise) {
    throw new SkillkeepError(
      'invalid-option',
      `${owner} takes its options as an object.`,
      listOptions(known),
    );
  }
  for (const [key, value] of Object.entries(options)) {
    const type = Object.hasOwn(known, key) ? known[key] : undefined;
    if (!type) {
      const hint = didYouMean(key, Object.keys(known)) + listOptions(known);
      throw new SkillkeepError('invalid-option', `${owner} has no option "${key}".`, hint);
    }
    if (value !== undefined) checkValue(key, value, type);
  }
}

/** For an argument, or an option that is required. */
export function checkValue(name: string, value: unknown, { accepts, expected }: OptionType): void {
  if (accepts(value)) return;
  throw new SkillkeepError('invalid-option', `"${name}" is not of the right type.`, `Pass ${expected}.`);
}

/** Those of a caller's own options that another function takes. */
export function pickOptions<Options>(types: OptionTypes<Options>, options: NoInfer<Options>): Options {
  return Object.fromEntries(
    Object.entries(options as object).filter(([key]) => Object.hasOwn(types, key)),
  ) as Options;
}

function listOptions(types: object): string {
  return `The options are ${Object.keys(types).join(', ')}.`;
}
