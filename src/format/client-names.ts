// biome-ignore format: a word list reads better packed
export const CLIENT_IDS = [
  'adal', 'aider-desk', 'amp', 'antigravity', 'antigravity-cli', 'astrbot', 'augment', 'autohand-code',
  'bob', 'claude-code', 'cline', 'codearts-agent', 'codebuddy', 'codemaker', 'codestudio', 'codex',
  'command-code', 'continue', 'cortex', 'crush', 'cursor', 'deepagents', 'devin', 'dexto', 'droid', 'eve',
  'firebender', 'forgecode', 'fx', 'gemini-cli', 'github-copilot', 'goose', 'grok', 'hermes-agent',
  'iflow-cli', 'inference-sh', 'jazz', 'junie', 'kilo', 'kimchi', 'kimi-code-cli', 'kiro-cli', 'kode',
  'lingma', 'loaf', 'mcpjam', 'minimax-code', 'mistral-vibe', 'moxby', 'mux', 'neovate', 'ona', 'openclaw',
  'opencode', 'openhands', 'pi', 'pochi', 'posit-assistant', 'promptscript', 'qoder', 'qoder-cn',
  'qwen-code', 'reasonix', 'replit', 'roo', 'rovodev', 'sarvam-code', 'tabnine-cli', 'terramind',
  'tinycloud', 'trae', 'trae-cn', 'universal', 'warp', 'windsurf', 'zcode', 'zed', 'zencoder', 'zenflow',
] as const;

export type ClientId = (typeof CLIENT_IDS)[number];

const NICKNAMES: Readonly<Record<string, ClientId>> = {
  aider: 'aider-desk',
  claude: 'claude-code',
  'codex-cli': 'codex',
  copilot: 'github-copilot',
  gemini: 'gemini-cli',
  kilocode: 'kilo',
  kimi: 'kimi-code-cli',
  kiro: 'kiro-cli',
  'openai-codex': 'codex',
  qwen: 'qwen-code',
  'roo-code': 'roo',
  vscode: 'github-copilot',
};

/** The client that people mean by a name such as `claude` or `Gemini CLI`. */
export function clientNamed(name: string): ClientId | undefined {
  const typed = name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
  return Object.hasOwn(NICKNAMES, typed) ? NICKNAMES[typed] : CLIENT_IDS.find((id) => id === typed);
}
