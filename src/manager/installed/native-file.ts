import { join } from 'node:path';
import type { ClientId } from '../../clients/names.js';
import { hasSubagents } from '../../clients/subagent-folders.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { Tree } from '../../disk/tree.js';
import { readDefinition } from '../../items/definition.js';
import type { Item } from '../../items/kinds.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { convertSubagent, refuseLoss } from '../../subagents/convert.js';
import { cameFromCopilot } from '../../subagents/copilot-tools.js';
import type { Content } from '../apply/steps.js';

export interface NativeFile {
  readonly path: string;
  readonly content: Content;
  /** What the client's format made of a subagent. */
  readonly notes?: readonly Diagnostic[];
  /** Set if the client cannot keep a subagent's restrictions and the user has not accepted that. */
  readonly refusal?: unknown;
}

/** A subagent as one client reads it; undefined if it does not load. */
export function nativeFile(
  {
    item,
    entry,
    tree,
    client,
    folder,
  }: { item: Item; entry?: LockEntry; tree: Tree; client: ClientId; folder: string },
  acceptsLoss: boolean,
): NativeFile | undefined {
  const { definition } = readDefinition(item.kind, tree, item.name, '', cameFromCopilot(entry));
  if (!definition || !('prompt' in definition) || !hasSubagents(client)) return undefined;
  const conversion = convertSubagent(definition, client);
  const path = join(folder, conversion.fileName);
  const notes = [
    ...conversion.changes.map(
      ({ kind, message }): Diagnostic => ({ code: `subagent-${kind}`, severity: 'info', message, path }),
    ),
    ...conversion.lost.map(
      (lost): Diagnostic => ({
        code: 'restriction-lost',
        severity: 'warning',
        message: `The client does not enforce this in its form of the subagent: ${lost}.`,
        path,
      }),
    ),
  ];
  const placement = { path, content: { bytes: conversion.text }, notes };
  try {
    if (!acceptsLoss) refuseLoss(definition, conversion);
    return placement;
  } catch (refusal) {
    return { ...placement, refusal };
  }
}
