/** What every file in `suites/` exports as `run`. */
export type Suite = (bench: Bench) => Promise<void>;

export interface Bench {
  /** A scratch folder, removed afterwards. */
  readonly dir: string;
  /** The unpacked corpus and retrieval sets. */
  readonly corpusDir: string;
  readonly retrievalDir: string;
  /** The folder whose `node_modules` holds the peers. */
  readonly peersDir: string;
  /** Node 20 and Node 24, and the built CLI and library. */
  readonly node20: string;
  readonly node24: string;
  readonly cli: string;
  readonly libDir: string;
  /** Timed runs for each figure. */
  readonly runs: number;
  report(row: Row): void;
}

export interface Row {
  readonly work: string;
  /** Our figure, with its unit. */
  readonly ours: string;
  /** The peers' figures or the floor, and the ratio. */
  readonly beside?: string;
  readonly target?: string;
  readonly met?: boolean;
}
