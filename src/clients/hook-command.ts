/** A shell line that holds no path of one machine. Where skillkeep is absent, it warns and lets the call pass. */
export function portableHookCommand(args: readonly string[]): string {
  return `command -v skillkeep >/dev/null && exec skillkeep ${args.join(' ')}; ${warning('is not installed')}`;
}

/** Every client shows the user a `systemMessage`, and none takes it for a verdict. */
function warning(fault: string): string {
  return `echo '${JSON.stringify({ systemMessage: `skillkeep ${fault}, so its rules are not enforced.` })}'`;
}
