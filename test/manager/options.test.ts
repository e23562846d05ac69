import { expect, test } from 'vitest';
import * as manager from '../../src/manager.js';

/** What each function takes before its options. */
const LEADING = {
  ...Object.fromEntries(
    'add listSource patch show removeRegistry scaffold validate pack sign approveSkill removeTrust proposeRestriction writeRestriction'
      .split(' ')
      .map((name) => [name, ['x']]),
  ),
  remove: [['x']],
  enable: [['x']],
  disable: [['x']],
  addRegistry: ['x', 'y'],
  addPublisher: ['x', 'y'],
  convertSubagent: [{}, 'codex'],
  userTrusts: [{}],
};

const FUNCTIONS = { ...manager };
const WITH_OPTIONS = Object.keys(manager).filter((name) => /^[a-z]/.test(name) && name !== 'hashSkill');

test.each(WITH_OPTIONS)('%s refuses an option that it does not have', async (name) => {
  const call = async () => FUNCTIONS[name](...(LEADING[name] ?? []), { dryrun: true });
  await expect(call()).rejects.toMatchObject({
    code: 'invalid-option',
    message: `${name} has no option "dryrun".`,
  });
});

test.each([
  [() => manager.remove('pdf'), 'a list of strings'],
  [() => manager.add('x', { skills: 'pdf' }), 'a list of strings'],
  [() => manager.update({ dryRun: 'yes' }), 'true or false'],
  [() => manager.install({ dryrun: true }), 'Did you mean "dryRun"?'],
  [() => manager.check(null), 'The options are'],
  [() => manager.pack('x'), 'a string'],
  [() => manager.hashSkill(), 'a string'],
])('%s rejects with the next step', async (call, hint) => {
  await expect(call()).rejects.toMatchObject({ code: 'invalid-option', hint: expect.stringContaining(hint) });
});
