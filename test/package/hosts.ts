import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { runProgram } from '../support/cli.js';
import { readBlocks } from '../support/docs.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

export const installed = inject('installed');
export const NODES = [process.execPath, process.env.SKILLKEEP_NODE24].filter(Boolean);

/** A project's own skill, and settings, so that loading a catalog needs the YAML and the JSON parser. */
export const PROJECT = { '.agents/skills/mine/SKILL.md': skillText('mine'), 'skillkeep.json': '{}' };
export const BUNDLED = ['code-review', 'debugging', 'using-skillkeep', 'writing-skills'];

/** Starts a program with a scratch home, and with the packed CLI and the chosen Node on its path. */
export function start(cwd, [program, ...args], { node = process.execPath, env = {} } = {}) {
  const PATH = `${dirname(node)}:${installed.bin}:${process.env.PATH}`;
  const running = runProgram(program, args, {
    cwd,
    env: { PATH, HOME: tempDir(), NEXT_TELEMETRY_DISABLED: '1', npm_config_offline: 'true', ...env },
  });
  onTestFinished(async () => {
    running.child.kill();
    await running;
  });
  return running;
}

/** Runs a program that must succeed. */
export async function run(cwd, command, options) {
  const result = await start(cwd, command, options);
  expect(result.code, `${command.join(' ')}\n${result.stdout}${result.stderr}`).toBe(0);
  return result;
}

/** The first URL that a starting server prints. */
export function waitForUrl(server) {
  return new Promise((resolve, reject) => {
    server.child.stdout.on('data', (text) => {
      const url = /http:\/\/127\.0\.0\.1:\S+/.exec(text);
      if (url) resolve(url[0]);
    });
    server.then(({ stdout, stderr }) => reject(new Error(`The server stopped.\n${stdout}${stderr}`)), reject);
  });
}

/** Moves a build away from the node_modules that it was made from, as deploying it does. */
export function deploy(output) {
  const dir = join(tempDir(), 'app');
  fs.cpSync(output, dir, { recursive: true, verbatimSymlinks: true });
  fs.rmSync(output, { recursive: true });
  return dir;
}

/** The host that has every peer, with these files added for one test. */
export function fullHostWith(files) {
  const dir = installed.fullHost;
  const before = new Set(fs.readdirSync(dir));
  onTestFinished(() => {
    for (const name of fs.readdirSync(dir)) {
      if (!before.has(name)) fs.rmSync(join(dir, name), { recursive: true });
    }
  });
  return writeFiles(dir, files);
}

export const readRecipe = (word) =>
  readBlocks('docs/deploying.md').find(({ text }) => text.includes(word)).text;
