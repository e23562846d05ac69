// The functions of `skillkeep/manager`, each with what it takes. The compiler finds an option that is missing here.

import { CALLBACK, FLAG, madeBy, OBJECT, type OptionType, TEXT, TEXTS } from '../core/options.js';
import { PLACE_OPTIONS } from '../project/places.js';
import { checked, checkedSync } from './checked-function.js';
import * as unchecked from './unchecked.js';

const SCOPE = { ...PLACE_OPTIONS, global: FLAG, dir: TEXT };
const NETWORK = { fetch: CALLBACK, signal: madeBy('an AbortSignal', 'throwIfAborted'), onProgress: CALLBACK };
const WRITE = { ...PLACE_OPTIONS, ...NETWORK, dryRun: FLAG };
const CHANGE = { ...SCOPE, ...WRITE };
const TOGGLE = { ...CHANGE, local: FLAG };
const SELECTION = { skills: TEXTS, subagents: TEXTS, plugins: TEXTS };
const CONSENT = { accept: TEXTS, review: CALLBACK };
const DIFF = { ...SCOPE, ...NETWORK, names: TEXTS, base: TEXT };
const PATHS: OptionType = {
  accepts: (value) => TEXTS.accepts([value].flat()),
  expected: 'a path, or a list of paths',
};

export const add: typeof unchecked.add = checked(
  'add',
  unchecked.add,
  { source: TEXT },
  {
    ...CHANGE,
    ...SELECTION,
    ...CONSENT,
    all: FLAG,
    choose: CALLBACK,
    withNeeds: FLAG,
    offerNeeds: CALLBACK,
    as: TEXT,
    clients: TEXTS,
    copy: FLAG,
    link: FLAG,
    onPlanned: CALLBACK,
    acceptLoss: FLAG,
    force: FLAG,
  },
);

export const listSource: typeof unchecked.listSource = checked(
  'listSource',
  unchecked.listSource,
  { source: TEXT },
  { ...SCOPE, ...NETWORK },
);

export const install: typeof unchecked.install = checked(
  'install',
  unchecked.install,
  {},
  {
    ...CHANGE,
    ...CONSENT,
    clients: TEXTS,
    merge: FLAG,
    force: FLAG,
    recursive: FLAG,
    gitHooks: FLAG,
    unattended: FLAG,
  },
);

export const update: typeof unchecked.update = checked(
  'update',
  unchecked.update,
  {},
  {
    ...CHANGE,
    ...CONSENT,
    names: TEXTS,
    source: TEXT,
    ref: TEXT,
    follow: TEXT,
    keep: FLAG,
    skipNew: FLAG,
    merge: FLAG,
    force: FLAG,
    recursive: FLAG,
  },
);

export const remove: typeof unchecked.remove = checked(
  'remove',
  unchecked.remove,
  { names: TEXTS },
  { ...CHANGE, source: TEXT, force: FLAG },
);

export const patch: typeof unchecked.patch = checked(
  'patch',
  unchecked.patch,
  { name: TEXT },
  { ...CHANGE, include: TEXTS, choose: CALLBACK },
);

export const undo: typeof unchecked.undo = checked('undo', unchecked.undo, {}, { ...CHANGE, partial: FLAG });

export const importSkills: typeof unchecked.importSkills = checked(
  'importSkills',
  unchecked.importSkills,
  {},
  { ...WRITE, global: FLAG },
);

export const enable: typeof unchecked.enable = checked('enable', unchecked.enable, { names: TEXTS }, TOGGLE);

export const disable: typeof unchecked.disable = checked(
  'disable',
  unchecked.disable,
  { names: TEXTS },
  TOGGLE,
);

export const check: typeof unchecked.check = checked(
  'check',
  unchecked.check,
  {},
  { ...SCOPE, names: TEXTS, recursive: FLAG },
);

export const diff: typeof unchecked.diff = checked('diff', unchecked.diff, {}, DIFF);

export const list: typeof unchecked.list = checked('list', unchecked.list, {}, SCOPE);

export const show: typeof unchecked.show = checked(
  'show',
  unchecked.show,
  { name: TEXT },
  { ...SCOPE, ...NETWORK, ...SELECTION },
);

export const hashSkill: typeof unchecked.hashSkill = checked('hashSkill', unchecked.hashSkill, { dir: TEXT });

export const readLockfile: typeof unchecked.readLockfile = checkedSync(
  'readLockfile',
  unchecked.readLockfile,
  {},
  SCOPE,
);

export const findScopePaths: typeof unchecked.findScopePaths = checkedSync(
  'findScopePaths',
  unchecked.findScopePaths,
  {},
  SCOPE,
);

export const listRegistries: typeof unchecked.listRegistries = checked(
  'listRegistries',
  unchecked.listRegistries,
  {},
  { ...SCOPE, names: TEXTS },
);

export const refreshRegistries: typeof unchecked.refreshRegistries = checked(
  'refreshRegistries',
  unchecked.refreshRegistries,
  {},
  { ...SCOPE, ...NETWORK, names: TEXTS },
);

export const addRegistry: typeof unchecked.addRegistry = checked(
  'addRegistry',
  unchecked.addRegistry,
  { name: TEXT, source: TEXT },
  { ...CHANGE, force: FLAG },
);

export const removeRegistry: typeof unchecked.removeRegistry = checked(
  'removeRegistry',
  unchecked.removeRegistry,
  { name: TEXT },
  CHANGE,
);

export const cacheInfo: typeof unchecked.cacheInfo = checked(
  'cacheInfo',
  unchecked.cacheInfo,
  {},
  PLACE_OPTIONS,
);

export const pruneCache: typeof unchecked.pruneCache = checked(
  'pruneCache',
  unchecked.pruneCache,
  {},
  { ...PLACE_OPTIONS, all: FLAG, dryRun: FLAG },
);

export const scaffold: typeof unchecked.scaffold = checked(
  'scaffold',
  unchecked.scaffold,
  { name: TEXT },
  { ...CHANGE, subagent: FLAG, description: TEXT, force: FLAG },
);

export const validate: typeof unchecked.validate = checked(
  'validate',
  unchecked.validate,
  { paths: PATHS },
  { target: TEXT, fix: FLAG, dryRun: FLAG, cwd: TEXT },
);

export const pack: typeof unchecked.pack = checked(
  'pack',
  unchecked.pack,
  { path: TEXT },
  { out: TEXT, cwd: TEXT },
);

export const sign: typeof unchecked.sign = checked(
  'sign',
  unchecked.sign,
  { path: TEXT },
  { ...PLACE_OPTIONS, key: TEXT },
);

export const convertSubagent: typeof unchecked.convertSubagent = checkedSync(
  'convertSubagent',
  unchecked.convertSubagent,
  { subagent: OBJECT, target: TEXT },
  { model: TEXT },
);

export const listTrust: typeof unchecked.listTrust = checked(
  'listTrust',
  unchecked.listTrust,
  {},
  PLACE_OPTIONS,
);

export const addPublisher: typeof unchecked.addPublisher = checked(
  'addPublisher',
  unchecked.addPublisher,
  { name: TEXT, key: TEXT },
  { ...WRITE, project: FLAG, force: FLAG },
);

export const approveSkill: typeof unchecked.approveSkill = checked(
  'approveSkill',
  unchecked.approveSkill,
  { name: TEXT },
  WRITE,
);

export const removeTrust: typeof unchecked.removeTrust = checked(
  'removeTrust',
  unchecked.removeTrust,
  { name: TEXT },
  { ...WRITE, project: FLAG },
);

export const userTrusts: typeof unchecked.userTrusts = checkedSync(
  'userTrusts',
  unchecked.userTrusts,
  { skill: OBJECT },
  PLACE_OPTIONS,
);

export const enforce: typeof unchecked.enforce = checked(
  'enforce',
  unchecked.enforce,
  {},
  {
    ...WRITE,
    global: FLAG,
    clients: TEXTS,
    shared: FLAG,
    strict: FLAG,
    watch: FLAG,
    sandbox: FLAG,
    off: FLAG,
  },
);

export const enforcementStatus: typeof unchecked.enforcementStatus = checkedSync(
  'enforcementStatus',
  unchecked.enforcementStatus,
  {},
  { ...PLACE_OPTIONS, clients: TEXTS },
);

export const usage: typeof unchecked.usage = checked(
  'usage',
  unchecked.usage,
  {},
  { ...PLACE_OPTIONS, global: FLAG, name: TEXT },
);

export const proposeRestriction: typeof unchecked.proposeRestriction = checked(
  'proposeRestriction',
  unchecked.proposeRestriction,
  { name: TEXT },
  { ...PLACE_OPTIONS, global: FLAG },
);

export const writeRestriction: typeof unchecked.writeRestriction = checked(
  'writeRestriction',
  unchecked.writeRestriction,
  { name: TEXT },
  { ...WRITE, global: FLAG },
);
