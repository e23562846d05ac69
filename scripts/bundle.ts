import { existsSync, readFileSync } from 'node:fs';
import { build, type RolldownOptions } from 'rolldown';
import { buildConstants } from './build-id.js';
import { bundledLicences } from './bundled-licences.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const installedBeside = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const entryPoints = ['index', 'manager', 'ai-sdk', 'openai-agents', 'langchain', 'mcp'];

// Libraries are bundled because resolving them at run time costs more than most commands' own work.
const shared: RolldownOptions = {
  platform: 'node',
  external: (id) => installedBeside.some((name) => id === name || id.startsWith(`${name}/`)),
  resolve: { mainFields: ['module', 'main'] },
  transform: { target: 'node20.19', define: buildConstants() },
  plugins: [bundledLicences()],
  // One entry point may import at once what another loads lazily.
  checks: { ineffectiveDynamicImport: false },
};

await build([
  {
    ...shared,
    input: entryPoints.map((name) => `src/${name}.ts`).filter((file) => existsSync(file)),
    output: { dir: 'dist/lib', format: 'esm', cleanDir: true },
  },
  {
    ...shared,
    // CommonJS starts about 5 ms sooner than ES modules.
    input: 'src/cli/main.ts',
    output: {
      dir: 'dist/cli',
      format: 'cjs',
      cleanDir: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      dynamicImportInCjs: false,
      comments: false,
    },
  },
]);
