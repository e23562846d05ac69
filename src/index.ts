export { type CatalogOptions, loadCatalog } from './catalog/catalog.js';
export type { MemorySkill } from './catalog/holdings.js';
export type { Catalog, CatalogSkill, LoadedSkill, SkillStore } from './catalog/types.js';
export type { Diagnostic } from './core/diagnostic.js';
export { SkillkeepError } from './core/errors.js';
export { type ParsedSkill, type ParseSkillOptions, parseSkill } from './format/parse-skill.js';
export type { Skill, SkillMetadata } from './format/skill.js';
export { renderCatalog, renderPromotion, renderSkill } from './session/render.js';
