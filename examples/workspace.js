// An agent runs a skill's script in the sandbox, looks at the chart that it draws, and writes a report.
// Only the model is scripted. It needs a sandbox: see docs/tools.md.
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generateText } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { createSession, loadCatalog } from 'skillkeep';
import { withSkills } from 'skillkeep/ai-sdk';
import { createWorkspace } from 'skillkeep/tools';

/** Each step is made from the results so far, as a model's would be. */
const STEPS = [
  () => ['skill', { name: 'sales-chart' }],
  ([skill]) => ['Bash', { command: `${/`(node .*?) </.exec(skill)[1]} sales.csv chart.png` }],
  () => ['Read', { file_path: 'chart.png' }],
  ([, totals]) => ['Write', { file_path: 'report.md', content: `# Sales\n\n${totals}\n\n![](chart.png)\n` }],
];

const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const results = prompt
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => content[0].output.value);
    const [toolName, input] = STEPS[results.length]?.(results) ?? [];
    const call = {
      type: 'tool-call',
      toolCallId: `${results.length}`,
      toolName,
      input: JSON.stringify(input),
    };
    return {
      content: [toolName ? call : { type: 'text', text: 'The report is in report.md.' }],
      finishReason: { unified: toolName ? 'tool-calls' : 'stop' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});

const cwd = mkdtempSync(join(tmpdir(), 'sales-'));
writeFileSync(join(cwd, 'sales.csv'), 'region,amount\nNorth,120\nSouth,200\nNorth,190\nWest,95\n');

const session = createSession({
  catalog: await loadCatalog({ roots: [join(import.meta.dirname, 'skills')] }),
  workspace: createWorkspace({ cwd }),
  onEvent(event) {
    if (event.type === 'warning') console.error(event.message);
  },
});
const prompt = await session.userMessage('Make a report from sales.csv.');
const { text, steps } = await generateText(withSkills(session, { model, prompt }));

for (const { toolName, output, error } of steps.slice(1).flatMap(({ content }) => content.slice(1))) {
  console.log(`${toolName}: ${error?.message ?? (output.image ? `an ${output.image.mediaType}` : output)}`);
}
console.log(`${text}\n${cwd} holds ${readdirSync(cwd).join(', ')}`);
