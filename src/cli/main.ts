#!/usr/bin/env node
import { useCompileCache } from './compile-cache.js';

useCompileCache();
const args = process.argv.slice(2);
void import('./program.js').then(({ run }) => run(args));
