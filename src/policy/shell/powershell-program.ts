import { isKnown, type Word } from '../action.js';
import { doubting, type Effects, guessing, STARTS_OTHERS, using } from './effects.js';
import { UNKNOWN_WORD } from './words.js';

const SWITCH = /^-(?:nop(?:rofile)?|nol(?:ogo)?|noni(?:nteractive)?|sta|mta)$/i;
const TAKES_VALUE = /^-(?:ex(?:ecutionpolicy)?|ep|w(?:indowstyle)?|o(?:utputformat)?)$/i;

function shortens({ text }: Word, option: string): boolean {
  return text.length > 1 && option.startsWith(text.toLowerCase());
}

/** `pwsh` and `powershell`, from any shell. */
export function powerShellProgram(args: readonly Word[]): Effects {
  let at = 0;
  for (let word = args[0]; word && isKnown(word); word = args[++at]) {
    if (TAKES_VALUE.test(word.text) && isKnown(args[at + 1] ?? UNKNOWN_WORD)) at++;
    else if (!SWITCH.test(word.text)) break;
  }
  const [option = UNKNOWN_WORD, ...rest] = args.slice(at);
  const running = (text: string): Effects => ({ readOnly: true, code: { text }, dialect: 'powershell' });
  const text = rest.map((word) => word.text).join(' ');
  if (shortens(option, '-command'))
    return rest.every(isKnown) && text !== '-' ? running(text) : STARTS_OTHERS;
  if (shortens(option, '-encodedcommand') || /^-ec$/i.test(option.text)) {
    const code = Buffer.from(text, 'base64').toString('utf16le');
    const isExact = Buffer.from(code, 'utf16le').toString('base64') === text;
    return isExact && !/[^\P{Cc}\t\r\n]/u.test(code) ? running(code) : STARTS_OTHERS;
  }
  const [script, ...others] = shortens(option, '-file') ? rest : rest.length === 0 ? [option] : [];
  if (!script || !isKnown(script) || !/^[\w.:/\\][\w.:/\\-]*\.ps1$/i.test(script.text)) return STARTS_OTHERS;
  const file = { text: script.text.replaceAll('\\', '/') };
  return {
    ...doubting('code', 'the commands in a script are unseen'),
    loads: [{ file, language: 'powershell' }],
    script: file,
    files: [...using([file], 'read'), ...guessing(others)],
  };
}
