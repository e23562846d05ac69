import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { FileContent } from '../../disk/tree.js';
import type { Scratch } from '../scratch.js';
import { damagedCache } from './failures.js';
import { type GitCall, startGit } from './run.js';

export interface ObjectInfo {
  readonly id: string;
  readonly size: number;
}

export interface GitObject extends ObjectInfo {
  readonly content: FileContent;
}

/** Reads stored objects through `git cat-file`, so that no checkout filter can alter a byte. It never fetches. */
export class ObjectReader {
  readonly #start: (mode: string) => CatFile;
  readonly #read = new Map<string, Promise<GitObject | undefined>>();
  #finder: CatFile | undefined;
  #reader: CatFile | undefined;

  constructor(gitDir: string, call: GitCall, scratch: Scratch) {
    this.#start = (mode) => new CatFile(startGit(['--git-dir', gitDir, 'cat-file', mode], call), scratch);
  }

  /** Undefined when there is no such object. */
  find(name: string): Promise<ObjectInfo | undefined> {
    this.#finder ??= this.#start('--batch-check');
    return this.#finder.askInfo(name);
  }

  /** Each is read once, since its copy takes room until the run ends. Undefined when there is no such object. */
  read(id: string): Promise<GitObject | undefined> {
    this.#reader ??= this.#start('--batch');
    const object = this.#read.get(id) ?? this.#reader.askObject(id);
    this.#read.set(id, object);
    return object;
  }
}

/** One running `git cat-file`. Requests made together are sent together. */
class CatFile {
  readonly #git: ChildProcessWithoutNullStreams;
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #scratch: Scratch;
  #pending: Buffer = Buffer.alloc(0);
  #lastAnswer: Promise<unknown> = Promise.resolve();
  #unsent = '';

  constructor(git: ChildProcessWithoutNullStreams, scratch: Scratch) {
    this.#git = git;
    this.#git.on('error', (error) => this.#git.stdout.destroy(error));
    this.#git.stdout.on('error', () => {});
    this.#git.stderr.resume();
    this.#chunks = this.#git.stdout[Symbol.asyncIterator]();
    this.#scratch = scratch;
    scratch.onClose(() => this.#git.kill());
  }

  askInfo(name: string): Promise<ObjectInfo | undefined> {
    return this.#ask(name, () => this.#readInfo());
  }

  askObject(name: string): Promise<GitObject | undefined> {
    return this.#ask(name, () => this.#readObject());
  }

  #ask<Answer>(name: string, readAnswer: () => Promise<Answer>): Promise<Answer> {
    if (this.#unsent === '') process.nextTick(() => this.#send());
    this.#unsent += `${name}\n`;
    const answer = this.#lastAnswer.then(readAnswer);
    this.#lastAnswer = answer;
    return answer;
  }

  #send(): void {
    this.#git.stdin.write(this.#unsent);
    this.#unsent = '';
  }

  async #readInfo(): Promise<ObjectInfo | undefined> {
    while (!this.#pending.includes(10)) await this.#receive();
    const [, id, digits] =
      /^(\w+) \w+ (\d+)\n/.exec(this.#take(this.#pending.indexOf(10) + 1).toString()) ?? [];
    return id === undefined ? undefined : { id, size: Number(digits) };
  }

  async #readObject(): Promise<GitObject | undefined> {
    const info = await this.#readInfo();
    if (!info) return undefined;
    const { id, size } = info;
    const content =
      size <= this.#pending.length
        ? this.#scratch.keepSmall([this.#take(size)], size)
        : await this.#scratch.keep(this.#stream(size), size);
    if (this.#pending.length === 0) await this.#receive();
    this.#take(1);
    return { id, size, content };
  }

  async *#stream(size: number): AsyncGenerator<Buffer> {
    for (let left = size; left > 0; ) {
      if (this.#pending.length === 0) await this.#receive();
      const chunk = this.#take(left);
      left -= chunk.length;
      yield chunk;
    }
  }

  #take(most: number): Buffer {
    const taken = this.#pending.subarray(0, most);
    this.#pending = this.#pending.subarray(most);
    return taken;
  }

  async #receive(): Promise<void> {
    const { done, value } = await this.#chunks.next();
    if (done) throw damagedCache();
    this.#pending = this.#pending.length === 0 ? value : Buffer.concat([this.#pending, value]);
  }
}
