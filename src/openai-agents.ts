export { type SkilledAgent, type SkillsOptions, withSkills } from './adapters/openai-agents/with-skills.js';
