import { pack } from '../../authoring/pack.js';
import { type DefineCommand, withExamples } from '../command.js';
import { countOf, print, printJson, shortPath, tell, tellDiagnostics } from '../output.js';
import { table } from '../table.js';

export const define: DefineCommand = (command) => {
  withExamples(command, 'pack skills --out site', 'pack skills/deploy --out site')
    .argument('<path>', "a skill's folder, or a folder of skills")
    .requiredOption('-o, --out <dir>', 'the root of the site to write into')
    .option('--json', 'print JSON')
    .action(async (path: string, { out, json }: { out: string; json?: boolean }) => {
      const packed = await pack(path, { out });
      if (json) return printJson(packed);
      print(
        table(
          packed.results.map(({ name, files, signer }) => [
            name,
            countOf(files, 'file'),
            signer ? 'signed' : 'unsigned',
          ]),
        ),
      );
      print(shortPath(packed.index));
      tellDiagnostics(packed.diagnostics);
      tell('Serve that site over HTTPS, and users can run "skillkeep add <its address>".');
    });
};
