export {
  type SkillsOptions,
  type SkillTools,
  type WorkspaceTools,
  withSkills,
} from './adapters/ai-sdk/with-skills.js';
