import { sign } from '../../authoring/sign.js';
import { type DefineCommand, withExamples } from '../command.js';
import { print, printJson, shortPath, tell, tellDiagnostics } from '../output.js';

export const define: DefineCommand = (command) => {
  withExamples(command, 'sign skills/deploy', 'sign skills --key ~/.ssh/release')
    .argument('[path]', 'the folder of a skill or a plugin, or a folder of those', '.')
    .option('-k, --key <file>', 'an Ed25519 SSH key (default: ~/.ssh/id_ed25519)')
    .option('--json', 'print JSON')
    .action(async (path: string, { key, json }: { key?: string; json?: boolean }) => {
      const signed = await sign(path, { key });
      if (json) return printJson(signed);
      print(signed.results.map((result) => shortPath(result.path)));
      tellDiagnostics(signed.diagnostics);
      const [first] = signed.results;
      if (first) {
        tell([
          `Signed by ${first.signer}. Your users run:`,
          `  skillkeep trust add <you> "${first.publicKey}"`,
        ]);
      }
    });
};
