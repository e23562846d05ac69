export { type CatalogOptions, loadCatalog } from './catalog/catalog.js';
export { type LoadCommandsOptions, type LoadedCommands, loadCommands } from './catalog/commands.js';
export type { MemorySkill } from './catalog/entries.js';
export {
  type FoundSubagent,
  type LoadedSubagents,
  type LoadSubagentsOptions,
  loadSubagents,
} from './catalog/subagents.js';
export type {
  Catalog,
  CatalogSkill,
  LoadedSkill,
  SearchHit,
  SearchOptions,
  SkillStore,
} from './catalog/types.js';
export { type CatalogWatcher, type WatchOptions, watchCatalog } from './catalog/watch.js';
export type { Diagnostic } from './core/diagnostic.js';
export type { ErrorCode } from './core/error-codes.js';
export { SkillkeepError } from './core/errors.js';
export type { Skill, SkillMetadata } from './format/skill.js';
export type { SlashCommand } from './items/parse-command.js';
export { type ParsedSkill, type ParseSkillOptions, parseSkill } from './items/parse-skill.js';
export { SkillState } from './policy/skill-state.js';
export type {
  Decision,
  PathResolver,
  Policy,
  PolicyOptions,
  Restriction,
  ToolCall,
  ToolMapping,
  Verdict,
} from './policy/types.js';
export { createPolicy } from './project/policy.js';
export { createSession } from './session/create-session.js';
export { renderCatalog, renderPromotion, renderSkill } from './session/prompt/render.js';
export type { Completion } from './session/slash.js';
export type {
  HistoryItem,
  PausedSubagent,
  Session,
  SessionEvent,
  SessionOptions,
  SessionSnapshot,
  SessionTool,
  SubagentAnswer,
  SubagentQuestion,
  SubagentRun,
  ToolResult,
} from './session/types.js';
export { isClaudeCodeFormat } from './subagents/detect.js';
export { MODEL_ALIASES } from './subagents/models.js';
export { type ParsedSubagent, type ParseSubagentOptions, parseSubagent } from './subagents/parse-subagent.js';
export type { Subagent } from './subagents/subagent.js';
