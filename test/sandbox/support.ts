import fs from 'node:fs';
import { serve } from '../support/servers.js';

export async function markerServer(marker) {
  const { url, requests } = await serve((_request, response) => response.end(marker));
  return { host: new URL(url).host, requests };
}

/** The command lines of the running processes that hold this text. */
export function processesWith(text) {
  const lines = fs.readdirSync('/proc').map((id) => {
    try {
      return fs.readFileSync(`/proc/${id}/cmdline`, 'utf8');
    } catch {
      // It is no process, or has just ended.
      return '';
    }
  });
  return lines.filter((line) => line.includes(text));
}
