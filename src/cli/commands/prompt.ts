import { loadCatalog } from '../../catalog/catalog.js';
import { renderCatalog, renderSkill } from '../../session/render.js';
import { type DefineCommand, withExamples } from '../command.js';
import { print, printJson, tellDiagnostics } from '../output.js';
import { printable } from '../terminal.js';

export const define: DefineCommand = (command) => {
  withExamples(command, 'prompt', 'prompt code-review')
    .argument('[name]', 'print this skill as it is loaded, instead of the listing')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: { json?: boolean }) => {
      const catalog = await loadCatalog();
      const { diagnostics } = catalog;
      const listed = catalog.skills.filter((skill) => skill.modelInvocable && !skill.paths);
      const prompt = (name ? renderSkill(await catalog.load(name)) : renderCatalog(listed)).trim();
      if (options.json) return printJson({ prompt, diagnostics });
      tellDiagnostics(diagnostics);
      if (prompt) print(printable(prompt));
    });
};
