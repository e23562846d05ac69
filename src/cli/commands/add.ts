import { type DefineCommand, withExamples } from '../command.js';
import { runAdd, withAddFlags } from '../run-add.js';

export const define: DefineCommand = (command) => {
  withExamples(
    withAddFlags(command),
    'add owner/repo --list',
    'add owner/repo --skill pdf --agent claude-code',
    'add owner/repo --plugin code-review',
    'add owner/repo@pdf#v2.1.0',
    'add https://example.com/pdf.zip --as report-pdf',
    'add ./my-skill --link',
    'add bundled/code-review -g',
  )
    .argument('<source>', 'a folder, owner/repo, a URL, npm:<package> or <registry>/<name>')
    .action(runAdd);
};
