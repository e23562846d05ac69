// What a file is, going by its own name and bytes. Only what is recognised here as inert can change without consent.
import { decodeText } from '../core/text.js';
import { bytesOf, type TreeFile } from '../disk/tree.js';
import { cutAtFences } from '../format/fences.js';
import { SIGNATURE_FILE } from '../format/signature-file.js';
import { isSkillFileName } from '../format/skill.js';
import { anyOf, matchAt } from './patterns.js';

const INERT_TYPES = ['prose', 'license', 'media', 'data'] as const;

/** `media` is an image, a PDF, a font or a recording. `definition` is a skill's, a subagent's or a command's Markdown. */
export type FileType =
  (typeof INERT_TYPES)[number] | 'script' | 'definition' | 'configuration' | 'link' | 'binary' | 'file';

export function isInert(type: FileType): boolean {
  return (INERT_TYPES as readonly FileType[]).includes(type);
}

/** An executable bit or a link changes a definition's type, and not what a client makes of it. */
export function mayDefine(file: { source: TreeFile; type: FileType; definesItem: boolean }): boolean {
  return file.definesItem || (!isInert(file.type) && MARKDOWN.test(file.source.path));
}

const ending = (words: string): RegExp => new RegExp(`\\.${anyOf(words)}$`, 'i');
const named = (words: string): RegExp => new RegExp(`^${anyOf(words)}$`, 'i');

const SCRIPT = ending(`
  sh bash zsh fish ksh command py pyw ipynb [cm]?[jt]sx? vue svelte rb pl php lua r rmd jl go rs swift java kts? scala
  groovy cs c cc cpp dart exs? tcl awk sql ps1 psm1 bat cmd vbs applescript scpt exe dll so dylib jar pyc wasm`);
export const MARKDOWN = ending('md markdown');
const PLAIN_TEXT = ending('txt text rst adoc dot mmd mermaid');
const BARE_PROSE = named(String.raw`
  readme changelog changes history news notes authors contributors contributing maintainers credits thanks version todo
  faq (?:licen[cs]e|copying|notice)(?:[-_][\w-]+)?`);
const LICENSE_ID = anyOf(
  'mit apache bsd isc mpl epl [al]?gpl lesser lib cc cc0 by sa nc nd ofl zlib boost third party v?\\d{1,2} clause',
);
const LICENSE = new RegExp(
  String.raw`^(?:(?:un)?licen[cs]e|copying|notice|ofl|third.party.(?:notices|licen[cs]es))(?:[-_.]${LICENSE_ID}\d?){0,6}(?:\.(?:md|txt|rst))?$|[-_](?:ofl|licen[cs]e)\.txt$`,
  'i',
);
/** A licence has no commands, so a file with one is prose whatever its name. */
const INSTRUCTION =
  /\b(?:curl|wget|iwr|irm|ssh|scp|nc|git clone) ["']?(?:-|\S{1,200}[.:][\w/])|\b(?:npx|uvx|(?:pip3?|npm|brew) install) |\| ?(?:ba|z)?sh\b/;
const MEDIA = ending('png jpe?g gif webp avif bmp ico tiff? pdf woff2? [ot]tf ttc mp3 mp4 mov webm wav ogg');
const TABLE = ending('csv tsv jsonl ndjson');
const STRUCTURED = ending('json jsonc ya?ml xml xsd');
const SETTINGS = ending('toml ini cfg conf lock mdc');

/** Build, dependency and client files, which can sit in any folder and end like data or prose. */
const CONFIGURATION_NAME = named(String.raw`
  (?!.*[-_](?:guide|notes|overview|checklist|analysis)\.txt).*(?:requirements|constraints).*\.(?:txt|in)
  cmakelists\.txt conanfile\.txt makefile justfile gemfile
  dockerfile.* go\.(?:mod|sum) pom\.xml build\.xml
  (?:.*[._-])?(?:package|shrinkwrap|lock|composer|deno|bower|[jt]sconfig|config|settings|manifest|plugin|marketplace|extension|hooks|mcp|lsp|monitors|opencode|openai|compose|devcontainer|action|taskfile|tasks|environment|pubspec|workspace|serverless|chart)(?:\.[\w-]+)?\.(?:jsonc?|ya?ml)`);
/** Where clients and build tools look. A dot in a folder's name marks a client's own, as in `com.acme.tool/`. */
const CONFIGURATION_FOLDER =
  /(?:^|\/)(?:agents|commands|hooks|monitors|policies|output-styles|themes|bin|config|requirements|(?:com|org|io|dev|ai)\.[^/]+)\//i;
const DEFINITION_FOLDER = /^(?:agents|commands|output-styles)\//i;
const HIDDEN = /(?:^|\/)\./;
/** JSON and YAML are what configuration is written in, so they are data only where their path says so. */
const DATA_PATH = new RegExp(
  `(?:^|[/_.-])${anyOf(`
    data datasets? metadata assets? references? resources? examples? samples? fixtures? evals? tests? testdata docs?
    schemas? templates? locales? i18n`)}[/_.-]`,
  'i',
);
/** Keys under which data names something to run, install or allow. */
const ACTIVE_KEY =
  /(?:^|["'\s{,])(?:ansible\.[\w.]{1,60}|shell|bash|pwsh|powershell|uses|hooks|mcp_?servers|lspservers|commands?|cmd|run|exec|entrypoint|scripts?|(?:dev)?dependencies|permissions|allowed[-_]?tools)["']?[ \t]*:|!!(?:python|ruby)|"[^"\n\\]{0,20}\\u00[67][\da-f]/im;
/** Frontmatter keys that make a client take Markdown for a definition. */
const DEFINITION_KEY =
  /(?:^|[{,])[ \t]*["']?(?:(?:(?:dis)?allowed[-_ ]?)?tools|hooks|mcp[-_]?servers|permissions?|permission[-_]?mode|model)["']?[ \t]*:/im;
const MARKUP_SCRIPT =
  /<(?:[\w-]{1,40}:)?(?:script|iframe|embed|object)\b|<!ENTITY[^>]{0,200}SYSTEM|<\?(?:php|xml-stylesheet)|[\s"'/]on[a-z]{3,30}\s{0,9}=\s{0,9}["'\w]|=\s{0,9}["']?\s{0,9}(?:javascript:|[a-z]{0,10}&#\w{1,9};?[a-z]{0,10}(?:&#|:))/i;
const MARKDOWN_SCRIPT = /<(?:script|iframe)[\s>]|<\?php/i;
const CODE_START =
  /^\s*(?:set -[eux]|@echo off|<\?php|<script|import [\w.]+(?:[,;]|$)|from [\w.]+ import |(?:curl|wget) -?\S|(?:eval|exec) ?["($])/my;
const MEDIA_START =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the formats' signatures
  /^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|%PDF|RIFF|BM....\0\0|II\*\0|MM\0\*|\0\0\x01\0|\0\x01\0\0|OTTO|true\0|ttcf|wOF[F2]|\0...ftyp|ID3|OggS|\x1a\x45\xdf\xa3)/s;
const PROGRAM_START = /^(?:.ELF|MZ|PK|.asm|[\xca\xce\xcf][\xfa\xfe]|..\r\n)/s;
const EMBEDDED_SCRIPTS = [
  '#!/bin/',
  '#!/usr/',
  '<?php',
  '<script',
  '/JavaScript',
  '/Launch',
  '/EmbeddedFile',
];
const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:[\da-f]+\r?\nsize \d+\s*$/;
const LARGEST_TEXT_BYTES = 16 * 1024 * 1024;

/** A file's type, and its text unless it is binary, a link, an LFS pointer or too large to search. */
export function readTyped(file: TreeFile, definesItem: boolean): { type: FileType; text?: string } {
  if (file.kind === 'link') return { type: 'link' };
  const isScript = file.kind === 'executable' || SCRIPT.test(file.path.replace(/\.te?xt$/i, ''));
  if (file.size > LARGEST_TEXT_BYTES) return { type: isScript ? 'script' : 'file' };
  const bytes = bytesOf(file);
  if (definesItem) return { type: isScript ? 'script' : 'definition', text: decodeText(bytes) };
  if (!isScript && MEDIA.test(file.path) && isMedia(file.path, bytes)) {
    return { type: EMBEDDED_SCRIPTS.some((start) => bytes.includes(start)) ? 'script' : 'media' };
  }
  const text = textOf(file.path, bytes);
  if (text === undefined) return { type: isScript ? 'script' : 'binary' };
  const type = isScript || /^\s*#!/.test(text) ? 'script' : typeOfText(file.path, text);
  if (!LFS_POINTER.test(text)) return { type, text };
  return { type: !isScript && MEDIA.test(file.path) ? 'media' : type };
}

/** Formats outnumber our signatures, so other bytes pass too, unless they are text, a program or a zip archive. */
function isMedia(path: string, bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 12);
  return MEDIA_START.test(start) || (!PROGRAM_START.test(start) && textOf(path, bytes) === undefined);
}

/** One odd byte must not hide a text from review, so only a file that starts with several counts as binary. */
function textOf(path: string, bytes: Buffer): string | undefined {
  if (MARKDOWN.test(path) || /\.(?:txt|sh|bash|py|[cm]?[jt]s|rb|pl|ps1)$/i.test(path))
    return decodeText(bytes);
  const start = decodeText(bytes.subarray(0, 8000));
  const isBinary =
    start.startsWith('%PDF-') || (!start.startsWith('#!') && start.split(/[\0\uFFFD]/, 9).length > 8);
  return isBinary ? undefined : decodeText(bytes);
}

function typeOfText(path: string, text: string): FileType {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const isMarkdown = MARKDOWN.test(name);
  if (isMarkdown && (isSkillFileName(name) || isDefinition(path, text))) return 'definition';
  if (text.includes('\0')) return 'binary';
  if (/\.svg$/i.test(name)) return /^\s*</.test(text) && !MARKUP_SCRIPT.test(text) ? 'media' : 'script';
  if (/^\.(?:git)?keep$/.test(name) && text.trim() === '') return 'data';
  // It changes with every signed version, and an update is refused unless it verifies.
  if (name === SIGNATURE_FILE) return 'data';
  if (HIDDEN.test(path) || SETTINGS.test(name) || CONFIGURATION_NAME.test(name)) return 'configuration';
  const isLicense = LICENSE.test(name) && !INSTRUCTION.test(text);
  if (!isMarkdown && !isLicense && CONFIGURATION_FOLDER.test(path)) return 'configuration';
  if (isMarkdown || isLicense || PLAIN_TEXT.test(name) || BARE_PROSE.test(name)) {
    if (matchAt(CODE_START, text, 0) || (isMarkdown && hasScriptTag(text))) return 'script';
    return isLicense ? 'license' : 'prose';
  }
  if (TABLE.test(name)) return 'data';
  if (!STRUCTURED.test(name)) return 'file';
  if (/\.x(?:ml|sd)$/i.test(name) && MARKUP_SCRIPT.test(text)) return 'script';
  return DATA_PATH.test(path) && !ACTIVE_KEY.test(text) ? 'data' : 'configuration';
}

function isDefinition(path: string, text: string): boolean {
  const fenced = cutAtFences(text);
  // A command needs no frontmatter, so only among subagents is a plain README no definition.
  if (typeof fenced === 'string') return DEFINITION_FOLDER.test(path) && !/^agents\/readme\.md$/i.test(path);
  if (DEFINITION_FOLDER.test(path)) return true;
  return /(?:\/(?:agents|commands)\/|\.agent\.md$)/i.test(path) || DEFINITION_KEY.test(fenced.yaml);
}

/** A tag in a code block or between backticks is only shown. */
function hasScriptTag(markdown: string): boolean {
  if (!MARKDOWN_SCRIPT.test(markdown)) return false;
  let fence = '';
  return markdown.split('\n').some((line) => {
    const mark = /^[\s>]*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? '' : mark;
    return !fence && MARKDOWN_SCRIPT.test(line.replace(/`[^`]*`/g, ''));
  });
}
