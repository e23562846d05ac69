// Writes dist/: the library as plain compiler output, and the CLI as a bundle.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';
import { VERSION } from '../src/core/build.js';
import { bundledLicences } from './bundled-licences.js';

function readSourceDigest(): string {
  const digest = createHash('sha256').update(readFileSync('package-lock.json'));
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.ts'));
  for (const file of sources.sort()) digest.update(readFileSync(join('src', file)));
  return digest.digest('hex').slice(0, 16);
}

/** Takes the place of src/core/build.ts. The library and the CLI get the same one, so they share caches. */
const buildModule = `export const VERSION = '${VERSION}';\nexport const BUILD_ID = '${readSourceDigest()}';\n`;

rmSync('dist', { recursive: true, force: true });

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], {
  stdio: 'inherit',
});
writeFileSync('dist/lib/core/build.js', buildModule);
rmSync('dist/lib/core/build.js.map');

// The CLI is bundled because resolving its libraries at run time costs more than most commands' own work.
await build({
  input: { main: 'src/cli/main.ts', launcher: 'src/tools/sandbox/launcher.ts' },
  platform: 'node',
  // Where a package has an ES build, unused parts of it can be dropped.
  resolve: { mainFields: ['module', 'main'] },
  transform: { target: 'node20.19' },
  plugins: [
    bundledLicences(),
    {
      name: 'build-module',
      load: (id) => (resolve(id) === resolve('src/core/build.ts') ? buildModule : null),
    },
  ],
  preserveEntrySignatures: 'allow-extension',
  // One command may import statically what another loads lazily.
  checks: { ineffectiveDynamicImport: false },
  output: {
    dir: 'dist/cli',
    // Node loads CommonJS faster than ES modules, and the hook runs on every tool call.
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
    comments: false,
    sourcemap: true,
  },
});

// The bundled sandbox runtime looks for this beside itself, and otherwise asks npm, which is slow.
const JAVA_AGENT = 'vendor/java-proxy-agent/srt-proxy-agent.jar';
cpSync(`node_modules/@anthropic-ai/sandbox-runtime/${JAVA_AGENT}`, `dist/cli/${JAVA_AGENT}`);
