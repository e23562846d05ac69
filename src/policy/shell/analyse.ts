import type { Action } from '../action.js';

export function analyse(line: unknown, _folder: string, _home: string): Action[] {
  const doubt = { level: 'blind', why: 'shell lines are not analysed' } as const;
  return [{ text: String(line), changes: true, files: [], doubt }];
}
