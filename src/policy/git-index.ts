const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x40;

/** The paths in a git index, versions 2 to 4 of gitformat-index(5). Undefined for anything else. */
export function indexedPaths(bytes: Buffer | undefined, hashBytes: number): string[] | undefined {
  if (!bytes || bytes.length < HEADER_BYTES || bytes.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  const version = bytes.readUInt32BE(4);
  if (version < 2 || version > 4) return undefined;
  // One character to a byte, since version 4 counts in bytes.
  const text = bytes.toString('latin1');
  const paths: string[] = [];
  let path = '';
  for (let left = bytes.readUInt32BE(8), entry = HEADER_BYTES; left > 0; left--) {
    const flags = entry + STAT_BYTES + hashBytes;
    let at = flags + ((bytes[flags] ?? 0) & HAS_MORE_FLAGS ? 4 : 2);
    let kept = '';
    if (version === 4) {
      // The entry starts with how much to drop from the end of the previous path.
      let dropped = (bytes[at] ?? 0) & 127;
      while ((bytes[at++] ?? 0) & 128) dropped = (dropped + 1) * 128 + ((bytes[at] ?? 0) & 127);
      kept = path.slice(0, path.length - dropped);
    }
    const end = text.indexOf('\0', at);
    if (end < 0) return undefined;
    path = kept + text.slice(at, end);
    if (path) paths.push(/[\x80-\xff]/.test(path) ? Buffer.from(path, 'latin1').toString() : path);
    entry = version === 4 ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
  return paths;
}
