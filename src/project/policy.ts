import { resolve } from 'node:path';
import { findPluginVariables } from '../clients/plugin-variables.js';
import { CLIENT_PATHS } from '../clients/profiles.js';
import {
  ANY,
  checkOptions,
  checkValue,
  FLAG,
  LIST,
  madeBy,
  OBJECT,
  type OptionTypes,
  oneOf,
  TEXT,
  TEXTS,
} from '../core/options.js';
import { buildPolicy } from '../policy/policy.js';
import type { Policy, PolicyOptions, ToolMapping } from '../policy/types.js';
import { DISK } from './disk-resolver.js';
import { findHome } from './places.js';

const POLICY_OPTIONS: OptionTypes<PolicyOptions> = {
  allow: TEXTS,
  ask: TEXTS,
  deny: TEXTS,
  protect: TEXTS,
  guard: TEXTS,
  inherited: LIST,
  uncovered: oneOf('ask', 'allow'),
  unseen: oneOf('ask', 'leave'),
  projectDir: TEXT,
  cwd: TEXT,
  home: TEXT,
  tools: OBJECT,
  resolver: madeBy('{ realPath, list }', 'realPath'),
};

const MAPPING_KEYS: OptionTypes<ToolMapping> = {
  kind: ANY,
  field: ANY,
  as: ANY,
  cwdField: TEXT,
  globField: TEXT,
  dialect: ANY,
  reads: FLAG,
};

/** Rules for tool calls. Throws `invalid-rule` on one that cannot be read. */
export function createPolicy(options: PolicyOptions = {}): Policy {
  checkOptions('createPolicy', options, POLICY_OPTIONS);
  for (const [name, mapping] of Object.entries(options.tools ?? {})) {
    checkOptions(`The mapping of "${name}"`, mapping, MAPPING_KEYS);
  }
  for (const rules of options.inherited ?? []) {
    checkOptions('An entry of "inherited"', rules, { cwd: TEXT, ask: TEXTS, deny: TEXTS });
    checkValue('cwd', rules.cwd, TEXT);
  }
  const { cwd = '.', home = findHome(), resolver = DISK, protect = [] } = options;
  const stateDir = process.env.SKILLKEEP_HOME;
  return buildPolicy({
    ...options,
    cwd: resolve(cwd),
    home,
    resolver,
    clientPaths: CLIENT_PATHS,
    findPluginVariables: (dir) => findPluginVariables(dir, home),
    protect: stateDir ? [...protect, resolve(stateDir)] : protect,
  });
}
