/** Runs commands where the host chooses, such as in a container. What they can reach there is the host's concern. */
export interface Executor {
  /** Runs a bash line in the working folder, which is `cwd` on this machine. It should stop when `signal` aborts. */
  run(
    command: string,
    options: { readonly cwd: string; readonly signal: AbortSignal },
  ): Promise<ExecutorResult>;
  /** The folder that holds a folder for each skill, by its name. Default: skills lie where they do on this machine. */
  readonly skillsDir?: string;
  /** Writes a file and the folders above it. With it, loaded skills are copied to `skillsDir` before a command runs. */
  writeFile?(path: string, content: Uint8Array, options: { readonly executable: boolean }): Promise<unknown>;
}

export interface ExecutorResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}
