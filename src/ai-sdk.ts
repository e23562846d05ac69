export { type SkillsOptions, type SkillTools, withSkills } from './adapters/ai-sdk/with-skills.js';
