import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './files.js';

/** A real key pair, with its fingerprint as OpenSSH gives it. */
export function makeKey(type = 'ed25519') {
  const path = join(tempDir(), `id_${type}`);
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', '', '-C', 'test key', '-f', path]);
  const [, fingerprint] = execFileSync('ssh-keygen', ['-lf', path], { encoding: 'utf8' }).split(' ');
  return { path, fingerprint, text: fs.readFileSync(`${path}.pub`, 'utf8').trim() };
}
