import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PEERS = {
  skills: '1.7.4',
  openskills: '1.5.0',
  '@sentry/dotagents': '1.19.0',
  '@earendil-works/pi-coding-agent': '1.11',
  deepagents: '1.16',
  '@mastra/core': '1.85',
  minisearch: '7.2.0',
};

/** Installs the peers once, running none of their scripts. */
export function installPeers(peersDir: string): void {
  const manifest = JSON.stringify({ private: true, dependencies: PEERS });
  const record = join(peersDir, 'installed.json');
  if (existsSync(record) && readFileSync(record, 'utf8') === manifest) return;
  mkdirSync(peersDir, { recursive: true });
  writeFileSync(join(peersDir, 'package.json'), manifest);
  execFileSync('npm', ['install', '--ignore-scripts', '--loglevel=error'], {
    cwd: peersDir,
    stdio: 'inherit',
  });
  writeFileSync(record, manifest);
}

export function required(variable: string, meaning: string): string {
  const value = process.env[variable];
  if (value) return value;
  throw new Error(`Set ${variable} to ${meaning}.`);
}

/** The Node of one major version: this one if it fits, else the one that SKILLKEEP_NODE<major> names. */
export function nodeOf(major: number): string {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  return required(`SKILLKEEP_NODE${major}`, `the path of Node ${major}`);
}
