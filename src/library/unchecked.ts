// The functions of `skillkeep/manager` as the CLI calls them, which ignore keys that they do not know.

export { pack } from '../authoring/pack.js';
export { scaffold } from '../authoring/scaffold.js';
export { sign } from '../authoring/sign.js';
export { validate } from '../authoring/validate/validate.js';
export { enforce } from '../enforce/enforce.js';
export { enforcementStatus } from '../enforce/status.js';
export { proposeRestriction, usage, writeRestriction } from '../enforce/usage/usage.js';
export { add, listSource } from '../manager/commands/add/add.js';
export { cacheInfo, pruneCache } from '../manager/commands/cache.js';
export { check } from '../manager/commands/check.js';
export { diff } from '../manager/commands/diff.js';
export { hashSkill } from '../manager/commands/hash-skill.js';
export { importSkills } from '../manager/commands/import/import.js';
export { install } from '../manager/commands/install.js';
export { list } from '../manager/commands/list.js';
export { patch } from '../manager/commands/patch.js';
export { remove } from '../manager/commands/remove.js';
export { show } from '../manager/commands/show.js';
export { disable, enable } from '../manager/commands/toggle.js';
export { addPublisher, approveSkill, listTrust, removeTrust } from '../manager/commands/trust.js';
export { undo } from '../manager/commands/undo.js';
export { update } from '../manager/commands/update/update.js';
export { findScopePaths, readLockfile } from '../manager/installed/layout.js';
export { addRegistry, refreshRegistries, removeRegistry } from '../manager/registries/registries.js';
export { listRegistries } from '../manager/registries/registry-index.js';
export { convertSubagent } from '../subagents/convert.js';
export { userTrusts } from '../trust/grant.js';
