import { defineConfig } from 'vitest/config';

/** Each tries many cases against real programs or a real disk, which takes too long for every run. */
const EXHAUSTIVE = [
  'test/cli/{check-truth,explain,install,one-answer,ways-out}.test.ts',
  'test/manager/{faults,model,no-links,power-cut}.test.ts',
  'test/policy/real-bash.test.ts',
  'test/sources/{contract,partial-fetch}.test.ts',
];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most tests wait on a process or the disk for part of their time.
    maxWorkers: '150%',
    isolate: false,
    setupFiles: ['test/support/setup.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          include: ['test/**/*.test.ts'],
          exclude: [
            ...EXHAUSTIVE,
            'test/action/**',
            'test/corpus/**',
            'test/git-hooks/**',
            'test/real-clients/**',
            'test/package/**',
            'test/sandbox/**',
            'test/windows/**',
          ],
        },
      },
      { extends: true, test: { name: 'action', include: ['test/action/**/*.test.ts'] } },
      { extends: true, test: { name: 'exhaustive', include: EXHAUSTIVE } },
      { extends: true, test: { name: 'corpus', include: ['test/corpus/**/*.test.ts'] } },
      { extends: true, test: { name: 'clients', include: ['test/real-clients/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'git-hooks',
          include: ['test/git-hooks/**/*.test.ts'],
          globalSetup: ['test/git-hooks/install.ts'],
        },
      },
      { extends: true, test: { name: 'sandbox', include: ['test/sandbox/**/*.test.ts'] } },
      { extends: true, test: { name: 'windows', include: ['test/windows/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'package',
          include: ['test/package/**/*.test.ts'],
          globalSetup: ['test/package/install.ts'],
          // The files share the installed hosts.
          fileParallelism: false,
        },
      },
    ],
  },
});
