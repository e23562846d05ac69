// A file that hooks append to while another may take it away. The taker seals it, and what lands after is written again.
import fs from 'node:fs';

const SEAL = '\nsealed\n';

export function appendUntilKept(path: string, text: string): void {
  let isKept = false;
  while (!isKept) {
    isKept = withFile(path, 'a+', (file) => {
      fs.writeFileSync(file, text);
      if (fs.fstatSync(file).nlink > 0 || !readWhole(file).includes(SEAL)) return true;
      // This reads on from the end of `text`.
      return fs.readFileSync(file, 'utf8').includes(SEAL);
    });
  }
}

/** Deletes the file, and gives all that was appended before its seal. */
export function takeFile(path: string): string {
  return withFile(path, fs.constants.O_RDWR | fs.constants.O_APPEND, (file) => {
    fs.unlinkSync(path);
    fs.writeFileSync(file, SEAL);
    return readWhole(file).split(SEAL, 1)[0] ?? '';
  });
}

/** Leaves the descriptor's position where it is. */
function readWhole(file: number): string {
  const bytes = Buffer.alloc(fs.fstatSync(file).size);
  return bytes.toString('utf8', 0, fs.readSync(file, bytes, 0, bytes.length, 0));
}

function withFile<Result>(path: string, flags: fs.OpenMode, work: (file: number) => Result): Result {
  const file = fs.openSync(path, flags, 0o600);
  try {
    return work(file);
  } finally {
    fs.closeSync(file);
  }
}
