import { resolve } from 'node:path';
import { CATALOG_OPTIONS, loadCatalog } from '../../catalog/catalog.js';
import { SkillkeepError, withTypedErrors } from '../../core/errors.js';
import { pickOptions } from '../../core/options.js';
import { didYouMean } from '../../core/suggest.js';
import { readTextIfExists } from '../../disk/files.js';
import { hashTree } from '../../disk/tree.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import { findPlaces, type PlaceOptions } from '../../project/places.js';
import { readFilesToTrust, readTrustStatus, type TrustStatus } from '../../trust/grant.js';
import { publishersIn } from '../../trust/publishers.js';
import { hasKeyOptions, type PublicKey, publicKeysIn } from '../../trust/ssh.js';
import type { ChangeOptions, Outcome } from '../change.js';
import { changeSettings } from '../change.js';

export interface TrustOptions extends Omit<ChangeOptions, 'global' | 'dir'> {
  /** Use the project's settings, whose publishers satisfy its `requireSignatures` and grant nothing. */
  readonly project?: boolean;
}

export interface TrustList {
  readonly publishers: readonly { name: string; scope: 'user' | 'project'; fingerprint: string }[];
  /** What the user has approved, whether or not it is in reach from here. */
  readonly approved: readonly { name: string; hash: string }[];
  /** Every skill in reach from the working folder. */
  readonly skills: readonly (TrustStatus & { name: string })[];
}

export function listTrust(options: PlaceOptions = {}): Promise<TrustList> {
  return withTypedErrors(async () => {
    const places = findPlaces(options);
    const settings = readEffectiveSettings(places);
    const { skills } = await loadCatalog(pickOptions(CATALOG_OPTIONS, options));
    return {
      publishers: settings.files.toReversed().flatMap((file) =>
        [file.settings, ...file.bases.map(({ rules }) => rules)]
          .flatMap((each) => publishersIn(each))
          .map(({ name, key }) => ({
            name,
            scope: file.scope.name,
            fingerprint: key.fingerprint,
          })),
      ),
      approved: Object.entries(settings.user.approved ?? {}).map(([name, hash]) => ({ name, hash })),
      skills: skills.map((skill) => {
        const { trusted, reason } = readTrustStatus(skill, settings.user);
        return { name: skill.name, trusted, reason };
      }),
    };
  });
}

/** `key` is a public key's line, or the path of a file that holds one. Only `force` replaces another key. */
export function addPublisher(
  name: string,
  key: string,
  options: TrustOptions & { readonly force?: boolean } = {},
): Promise<Outcome & { readonly name: string; readonly fingerprint: string }> {
  return changeSettings(
    { ...options, global: !options.project },
    `trust add ${name}`,
    ({ settings, layout }) => {
      if (!/^[\p{L}\p{N}]\P{C}*$/u.test(name) || ['constructor', 'prototype'].includes(name)) {
        throw new SkillkeepError(
          'invalid-name',
          `"${name}" cannot name a publisher.`,
          'Use a word or an email address.',
        );
      }
      const { text, fingerprint } = readKey(key, layout.places.cwd);
      const known = publishersIn(settings).find((publisher) => publisher.name === name)?.key;
      if (known && known.text !== text && !options.force) {
        const message = `The publisher "${name}" has another key, ${known.fingerprint}.`;
        throw new SkillkeepError(
          'publisher-exists',
          message,
          'Replace it with --force, or choose another name.',
        );
      }
      return {
        result: { name, fingerprint },
        actions: known?.text === text ? [] : [{ type: 'set', key: ['publishers', name], value: text }],
      };
    },
  );
}

/** Trusts the skill of that name, as its files are now. It is recorded in the user's own settings. */
export function approveSkill(
  name: string,
  options: Omit<TrustOptions, 'project'> = {},
): Promise<
  Outcome & { readonly name: string; readonly hash: string; readonly allowedTools: readonly string[] }
> {
  return changeSettings({ ...options, global: true }, `trust approve ${name}`, async () => {
    const {
      name: declared,
      dir = '',
      plugin,
      allowedTools = [],
    } = await (await loadCatalog(pickOptions(CATALOG_OPTIONS, options))).load(name);
    const hash = hashTree(readFilesToTrust(plugin?.dir ?? dir));
    return {
      result: { name: declared, hash, allowedTools },
      actions: [{ type: 'set', key: ['approved', declared], value: hash }],
    };
  });
}

/** Forgets the publisher, and the approval of the skill, of that name. */
export function removeTrust(
  name: string,
  options: TrustOptions = {},
): Promise<Outcome & { readonly name: string }> {
  return changeSettings(
    { ...options, global: !options.project },
    `trust remove ${name}`,
    async ({ settings }) => {
      const approved = Object.keys(settings.approved ?? {});
      const skill = approved.includes(name)
        ? name
        : ((await loadCatalog(pickOptions(CATALOG_OPTIONS, options))).find(name)?.name ?? name);
      const keys = (
        [
          ['publishers', name],
          ['approved', skill],
        ] as const
      ).filter(([section, key]) => Object.hasOwn(settings[section] ?? {}, key));
      if (keys.length === 0) {
        const known = Object.keys({ ...settings.publishers, ...settings.approved });
        const message = `${options.project ? "The project's" : 'Your'} settings have no publisher or approval named "${name}".`;
        throw new SkillkeepError(
          'not-trusted',
          message,
          `${didYouMean(name, known)}See "skillkeep trust list".`,
        );
      }
      return { result: { name }, actions: keys.map((key) => ({ type: 'set', key, value: undefined })) };
    },
  );
}

/** What was given is never repeated in the error, as it may be a private key. */
function readKey(typed: string, cwd: string): PublicKey {
  const isLiteral = /\b(?:ssh|ecdsa)-\S+\s+AAAA|PRIVATE KEY/.test(typed);
  const text = isLiteral ? typed : readTextIfExists(resolve(cwd, typed));
  const [key, ...others] = publicKeysIn(text ?? '');
  if (key && hasKeyOptions(text ?? '')) {
    throw new SkillkeepError(
      'invalid-key',
      'What was given as the key has options, such as valid-before or cert-authority, which skillkeep cannot keep.',
      'To trust the key with no such limit, give only the part from "ssh-ed25519" on.',
    );
  }
  if (key && others.length === 0) return key;
  let fault = key ? 'holds several keys' : 'is not an Ed25519 SSH public key';
  if (text === undefined) fault = 'is neither a key nor the path of a file';
  else if (text.includes('PRIVATE KEY')) fault = 'is a private key';
  const hint = 'Give a .pub file, or its one line, which starts with "ssh-ed25519".';
  throw new SkillkeepError('invalid-key', `What was given as the key ${fault}.`, hint);
}
