export { type SkillsOptions, withSkills } from './adapters/ai-sdk/with-skills.js';
