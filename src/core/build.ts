declare const SKILLKEEP_VERSION: string;
declare const SKILLKEEP_BUILD_ID: string;

export const VERSION: string = SKILLKEEP_VERSION;

/** A digest of the source. Caches of derived data carry it, so that no build reads another's. */
export const BUILD_ID: string = SKILLKEEP_BUILD_ID;
