import { createHmac, timingSafeEqual } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { SkillkeepError } from '../core/errors.js';
import { compareText } from '../core/order.js';
import { isRecord } from '../core/records.js';
import { checkShape } from '../format/shape.js';
import type { SessionSnapshot } from './types.js';

const TEXTS = v.array(v.string());

// `dir` and `trusted` can allow a call, so no snapshot may claim them: they come from the catalog and the host.
const HELD = v.strictObject({
  name: v.string(),
  tools: v.optional(TEXTS),
  disallowedTools: v.optional(TEXTS),
  permissions: v.optional(v.record(v.string(), v.record(v.string(), TEXTS))),
  allowedTools: v.optional(TEXTS),
  trusted: v.optional(v.literal(false)),
});

const LOAD = v.strictObject({
  digest: v.optional(v.string()),
  inContext: v.optional(v.boolean()),
  arguments: v.optional(v.string()),
  by: v.optional(v.picklist(['model', 'user', 'host'])),
  early: v.optional(v.boolean()),
  released: v.optional(v.boolean()),
  called: v.optional(v.boolean()),
});

const CONVERSATION = { snapshot: v.lazy(() => SNAPSHOT), history: v.array(v.unknown()) };

const QUESTION = v.strictObject({
  id: v.string(),
  idInRun: v.string(),
  call: v.strictObject({ tool: v.string(), input: v.optional(v.unknown()) }),
  reason: v.string(),
  granted: v.optional(v.boolean()),
});

const PAUSED = v.strictObject({
  ...CONVERSATION,
  id: v.string(),
  subagent: v.string(),
  fork: v.optional(v.strictObject({ name: v.string(), agent: v.optional(v.string()) })),
  questions: v.array(QUESTION),
});

const SNAPSHOT: v.GenericSchema<unknown, SessionSnapshot> = v.strictObject({
  version: v.literal(1, 'This version of skillkeep reads version 1'),
  prompt: v.optional(v.string()),
  loads: v.array(v.tuple([v.string(), LOAD])),
  held: v.array(HELD),
  promoted: TEXTS,
  hinted: TEXTS,
  requested: TEXTS,
  delegates: v.array(v.tuple([v.string(), v.strictObject(CONVERSATION)])),
  paused: v.optional(v.array(PAUSED)),
  signature: v.optional(v.string()),
});

export function sealSnapshot(snapshot: SessionSnapshot, secret: string | undefined): SessionSnapshot {
  const plain: SessionSnapshot = JSON.parse(JSON.stringify(snapshot));
  return secret === undefined ? plain : { ...plain, signature: signSnapshot(plain, secret) };
}

/** Validates a snapshot. It throws on any fault, since a partly read one could have lost restrictions. */
export function openSnapshot(given: SessionSnapshot, secret: string | undefined): SessionSnapshot {
  const code = 'invalid-snapshot';
  const hint = 'Pass the object that session.snapshot() gave, unchanged, or start a new conversation.';
  const snapshot = checkShape(SNAPSHOT, given, { path: 'the snapshot', code, hint });
  if (secret === undefined) return snapshot;
  const [found, expected] = [Buffer.from(given.signature ?? ''), Buffer.from(signSnapshot(given, secret))];
  if (found.length === expected.length && timingSafeEqual(found, expected)) return snapshot;
  throw new SkillkeepError(code, 'The snapshot was changed, or was not signed with this secret.', hint);
}

/** Joins the states of tool calls that each started from `base` and ran side by side. */
export function mergeSnapshots(
  base: SessionSnapshot,
  branches: readonly SessionSnapshot[],
  secret: string | undefined,
): SessionSnapshot {
  const start = openSnapshot(base, secret);
  const opened = branches.map((branch) => openSnapshot(branch, secret));
  const joined = <Item>(part: (snapshot: SessionSnapshot) => readonly Item[]): Item[] => [
    ...part(start),
    ...opened.flatMap(part).filter((item) => !part(start).some((old) => isDeepStrictEqual(old, item))),
  ];
  const loads = [...new Map(joined((snapshot) => snapshot.loads))];
  const delegates = [...new Map(joined((snapshot) => snapshot.delegates))];
  const paused = joined((snapshot) => snapshot.paused ?? []);
  return sealSnapshot({ ...start, loads, delegates, paused, held: joined(({ held }) => held) }, secret);
}

/** Keys are sorted, because databases reorder them. */
function signSnapshot({ signature: _, ...content }: SessionSnapshot, secret: string): string {
  const text = JSON.stringify(content, (_key, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value,
  );
  return createHmac('sha256', secret).update(text).digest('base64url');
}
