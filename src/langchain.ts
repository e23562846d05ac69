export { type SkillsOptions, withSkills } from './adapters/langchain/with-skills.js';
