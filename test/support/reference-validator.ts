// The specification's reference validator, skills-ref, from a checkout of agentskills/agentskills.
import { join } from 'node:path';

export const REFERENCE_MISSING =
  'Set SKILLKEEP_SKILLS_REF to the skills-ref folder of agentskills/agentskills to compare with it.';

const PROGRAM = `
import json, pathlib, sys
sys.path.insert(0, sys.argv[1])
from skills_ref import validate
def errors(folder):
    try: return validate(folder)
    except Exception as error: return [repr(error)]
print(json.dumps({str(path): errors(path.parent) for path in pathlib.Path(sys.argv[2]).rglob("SKILL.md")}))
`;

/** One process that prints the errors of each SKILL.md below `root`, by path. Undefined without a checkout. */
export function referenceCommand(root: string): string[] | undefined {
  const { SKILLKEEP_SKILLS_REF: checkout, SKILLKEEP_PYTHON: python = '/usr/bin/python3' } = process.env;
  return checkout ? [python, '-X', 'utf8', '-c', PROGRAM, join(checkout, 'src'), root] : undefined;
}
