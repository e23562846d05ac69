import { defineConfig } from 'vitest/config';
import { buildConstants } from './scripts/build-id.js';

export default defineConfig({
  define: buildConstants(),
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    isolate: false,
    setupFiles: ['test/support/setup.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          include: ['test/**/*.test.ts'],
          exclude: ['test/corpus/**', 'test/real-clients/**'],
        },
      },
      { extends: true, test: { name: 'corpus', include: ['test/corpus/**/*.test.ts'] } },
      { extends: true, test: { name: 'clients', include: ['test/real-clients/**/*.test.ts'] } },
    ],
  },
});
