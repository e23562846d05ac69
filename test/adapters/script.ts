import { z } from 'zod';

/**
 * A model that gives these replies in turn: a list of calls, or text; then "done". Each of `requests` has
 * the `system` prompt, the names of the `tools`, the `user` messages and the tools' `results`.
 */
export function script(...replies) {
  const requests = [];
  return {
    requests,
    reply(request) {
      const reply = replies[requests.push(request) - 1] ?? 'done';
      if (typeof reply === 'string') return { text: reply, calls: [] };
      return { calls: reply.map((call, at) => ({ ...call, id: `call-${requests.length}-${at}` })) };
    },
    get last() {
      return requests.at(-1);
    },
  };
}

/** The host's tools. Each records its call in `ran`; reading `missing.sql` fails. */
export function hostTools(ran) {
  const fields = { Read: 'file_path', Write: 'file_path', Bash: 'command' };
  return Object.entries(fields).map(([name, field]) => ({
    name,
    description: name,
    schema: z.object({ [field]: z.string() }),
    async execute(input) {
      if (input[field] === 'missing.sql') throw new Error('No such file.');
      ran.push(`${name} ${input[field]}`);
      return `${name} ran.`;
    },
  }));
}
