import { checkOptions, checkValue, type OptionType, type OptionTypes } from '../core/options.js';

type Signature<Result> = (...args: never[]) => Result;

/** The arguments before the options, in order. */
type Leading = Readonly<Record<string, OptionType>>;

type LastParameter<Run extends Signature<unknown>> =
  Required<Parameters<Run>> extends [...unknown[], infer Last] ? Last : never;

/** The function as the library exports it: it throws on an argument or an option that it cannot use. */
export function checkedSync<Run extends Signature<unknown>>(
  name: string,
  run: Run,
  leading: Leading,
  types?: OptionTypes<LastParameter<NoInfer<Run>>>,
): Run {
  const expected = Object.entries(leading);
  return ((...args) => {
    for (const [at, [key, type]] of expected.entries()) checkValue(key, args[at], type);
    const [options = {}]: unknown[] = args.slice(expected.length);
    if (types) checkOptions(name, options, types);
    return run(...(types ? [...args.slice(0, expected.length), options as never] : args));
  }) as Run;
}

/** The same for a function that gives a promise, which rejects instead. */
export function checked<Run extends Signature<Promise<unknown>>>(
  name: string,
  run: Run,
  leading: Leading,
  types?: OptionTypes<LastParameter<NoInfer<Run>>>,
): Run {
  const call = checkedSync(name, run, leading, types);
  return (async (...args) => call(...args)) as Run;
}
