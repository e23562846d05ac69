import { type Argument, listOf, literal, type Value } from './values.js';

/** A cmdlet's arguments, by the first name of each parameter in lower case. A switch holds `true`. */
export type Bound = ReadonlyMap<string, Value>;

interface Parameter {
  readonly names: readonly string[];
  /** `=` takes a value, `#` takes one by position too, and `*` takes all that remain. */
  readonly mark: string;
}

const COMMON =
  'verbose,vb debug,db erroraction,ea= warningaction,wa= informationaction,infa= progressaction,proga= whatif,wi confirm,cf';

/** These common parameters assign to a variable that they name, in any of their shortenings. */
export const SETS_VARIABLE = /^-(?:[oewip]v|(?:out|error|warning|information)v\w*|pi\w*):?$/i;

function parametersIn(list: string): Parameter[] {
  return [...list.matchAll(/([a-z,]+)([=#*]?)/g)].map(([, names = '', mark = '']) => ({
    names: names.split(','),
    mark,
  }));
}

/** As in PowerShell, a name may be cut short while it stays the only one of the cmdlet's own. */
function findParameter(written: string, own: readonly Parameter[]): Parameter | undefined {
  const name = written.toLowerCase().replace(/^-|:$/g, '');
  const common = parametersIn(COMMON);
  const exact = [...own, ...common].find(({ names }) => names.includes(name));
  const starts = ({ names }: Parameter): boolean => names.some((each) => each.startsWith(name));
  const [found, another] = own.some(starts) ? own.filter(starts) : common.filter(starts);
  return exact ?? (another ? undefined : found);
}

/** Binds arguments to a list such as `path# force tail,last=`. Undefined if one of them does not fit. */
export function bind(args: readonly Argument[], list: string): Bound | undefined {
  const own = parametersIn(list);
  const bound = new Map<string, Value>();
  const positional: Value[] = [];
  for (let at = 0; at < args.length; at++) {
    const { parameter, value } = args[at] as Argument;
    if (parameter === undefined && value) positional.push(value);
    if (parameter === undefined || parameter === '--') continue;
    const found = findParameter(parameter, own);
    const next = found?.mark && !value ? args[++at] : undefined;
    const given = value ?? (found?.mark ? next?.value : literal('true'));
    if (!found?.names[0] || !given || next?.parameter || bound.has(found.names[0])) return undefined;
    bound.set(found.names[0], given);
  }
  for (const {
    names: [name = ''],
    mark,
  } of own) {
    const isTaken = bound.has(name) || (name === 'path' && bound.has('literalpath'));
    if (isTaken || positional.length === 0 || !/[#*]/.test(mark)) continue;
    bound.set(name, listOf(positional.splice(0, mark === '*' ? positional.length : 1)));
  }
  return positional.length === 0 ? bound : undefined;
}
