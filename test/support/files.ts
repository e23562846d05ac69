import fs from 'node:fs';
import { dirname, join } from 'node:path';

/** A new empty folder, removed after the test file. */
export const tempDir = () => fs.mkdtempSync(join(process.env.TEST_ROOT, 'd-'));

export const link = (target) => ({ link: target });
export const executable = (text) => ({ executable: text });

/** Writes `{path: text | Buffer | link() | executable() | null}` below `root`; null deletes. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file, { recursive: true });
    else if (typeof content === 'string' || Buffer.isBuffer(content)) fs.writeFileSync(file, content);
    else if ('link' in content) fs.symlinkSync(content.link, file);
    else {
      fs.writeFileSync(file, content.executable);
      fs.chmodSync(file, 0o755);
    }
  }
  return root;
}

/** The reverse of `writeFiles`, with contents as Latin-1 so that any bytes compare exactly. */
export function readFiles(root, prefix = '') {
  const files = {};
  for (const entry of fs.readdirSync(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name;
    const file = join(root, path);
    if (entry.name === '.git') continue;
    if (entry.isDirectory()) Object.assign(files, readFiles(root, `${path}/`));
    else if (entry.isSymbolicLink()) files[path] = link(fs.readlinkSync(file));
    else {
      const text = fs.readFileSync(file, 'latin1');
      files[path] = fs.statSync(file).mode & 0o100 ? executable(text) : text;
    }
  }
  return files;
}

/** The text of a SKILL.md. `more` is further frontmatter. */
export function skillText(name, { description = `Does ${name}.`, more = '', body = `How to ${name}.` } = {}) {
  return `---\nname: ${name}\ndescription: ${description}\n${more && `${more}\n`}---\n\n${body}\n`;
}
