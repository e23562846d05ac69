import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The WHATWG "decode": UTF-8, unless a byte-order mark says UTF-16. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}
