import { applyEdits, modify } from 'jsonc-parser';

/** Sets one value, or removes it when undefined, and keeps the text's comments, indentation and line ends. */
export function editJson(text: string | undefined, path: (string | number)[], value: unknown): string {
  const original = text?.trim() ? text : '{}\n';
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(original, modify(original, path, value, { formattingOptions }));
}
