// The floor: git writes the files, Node hashes and links them. No parsing, lockfile, checks or crash safety.
const { execFileSync } = require('node:child_process');
const { hash } = require('node:crypto');
const fs = require('node:fs');

const [job, url, name = ''] = process.argv.slice(2);
const cache = `${process.env.HOME}/cache.git`;
const git = (...args) => execFileSync('git', args, { stdio: 'pipe' });

if (job === 'add') git('clone', '-q', '--bare', '--template=', url.replace('file://', ''), cache);
if (job === 'update') git('--git-dir', cache, 'ls-remote', 'origin', 'HEAD');
else {
  for (const folder of ['.agents', '.claude/skills']) fs.mkdirSync(folder, { recursive: true });
  git('--git-dir', cache, '--work-tree', '.agents', 'checkout', 'HEAD', '--', `skills/${name}`);
  for (const skill of fs.readdirSync('.agents/skills')) {
    fs.symlinkSync(`../../.agents/skills/${skill}`, `.claude/skills/${skill}`);
  }
}
for (const entry of fs.readdirSync('.agents/skills', { recursive: true, withFileTypes: true })) {
  if (entry.isFile()) hash('sha256', fs.readFileSync(`${entry.parentPath}/${entry.name}`));
}
