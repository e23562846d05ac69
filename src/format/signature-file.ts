/** In a skill's folder: an SSH signature as `ssh-keygen` armours it, followed by the statement that it signs. */
export const SIGNATURE_FILE = 'skillkeep.sig';
