import {
  type ApplyPatchOperation,
  type ApplyPatchResult,
  type ApplyPatchTool,
  type FunctionTool,
  ToolGuardrailFunctionOutputFactory as Guardrail,
  type RunContext,
  type ShellAction,
  type ShellResult,
  type ShellTool,
  type Tool,
  tool,
} from '@openai/agents';
import { isRecord } from '../../core/records.js';
import type { ToolCall } from '../../policy/types.js';
import { pauseNotice } from '../../session/conversation/delegation.js';
import type { Session, SessionTool } from '../../session/types.js';
import { contentText } from '../content.js';

/** `relay` takes over a call whose subagent pauses. */
export function fromSessionTool(
  { name, description, inputSchema, run }: SessionTool,
  session: Session,
  relay: FunctionTool,
): Tool {
  return tool({
    name,
    description,
    strict: false,
    parameters: { ...inputSchema, additionalProperties: true },
    async execute(input, context, details): Promise<unknown> {
      const askUser = (id: string): Promise<unknown> =>
        relay.invoke(context as RunContext, JSON.stringify({ input: id }), details);
      // The relay's saved state has the id.
      if (details?.resumeState) return askUser('');
      const { text, image } = await run(input, details?.signal);
      if (image)
        return [
          { type: 'text', text },
          { type: 'image', image },
        ];
      const paused = session.paused().find((each) => pauseNotice(each) === text);
      return paused ? askUser(paused.id) : text;
    },
  });
}

/** Wraps each kind of tool in a session's checks. */
export class ToolGuard {
  readonly #session: Session;
  /** Calls whose promotions are not sent yet, as when the result was an image. The next text result carries them. */
  readonly #pendingPromotions: ToolCall[] = [];

  constructor(session: Session) {
    this.#session = session;
  }

  /** The tool with the session's checks, or undefined if the model is not to have it. */
  async guard(original: Tool): Promise<Tool | undefined> {
    const session = this.#session;
    if (original.type === 'function') {
      return session.hides(original.name) ? undefined : this.#function(original);
    }
    if (original.type === 'shell' && original.shell) return this.#shell(original);
    if (original.type === 'apply_patch') return this.#patch(original);
    // Hosted tools and the computer cannot be checked call by call.
    const { verdict } = await session.preview({ tool: original.type === 'shell' ? 'Bash' : original.name });
    return verdict === 'allow' ? original : undefined;
  }

  /** `invoke` stays as it is, because the SDK looks up a tool's parser and MCP server by that function's identity. */
  #function(original: FunctionTool): FunctionTool {
    const toCall = ({ arguments: text }: { arguments: string }): ToolCall => ({
      tool: original.name,
      input: parseArguments(text),
    });
    return {
      ...original,
      needsApproval: async (context, input, callId) => {
        const question = await this.#session.question({ tool: original.name, input });
        return question !== undefined || original.needsApproval(context, input, callId);
      },
      inputGuardrails: [
        ...(original.inputGuardrails ?? []),
        {
          type: 'tool_input',
          name: 'skillkeep',
          run: async ({ context, toolCall }) => {
            const refusal = await this.#session.admit(toCall(toolCall), isApproved(context, toolCall));
            return refusal === undefined ? Guardrail.allow() : Guardrail.rejectContent(refusal);
          },
        },
      ],
      outputGuardrails: [
        ...(original.outputGuardrails ?? []),
        {
          type: 'tool_output',
          name: 'skillkeep',
          run: async ({ toolCall, output }) => {
            this.#pendingPromotions.push(toCall(toolCall));
            const text = original.outputSchema ? undefined : asText(output);
            const promotion = text === undefined ? '' : await this.#promotions();
            return promotion ? Guardrail.rejectContent(text + promotion) : Guardrail.allow();
          },
        },
      ],
    };
  }

  #shell(original: Extract<ShellTool, { shell: object }>): Tool {
    const toCalls = ({ commands }: ShellAction): ToolCall[] =>
      commands.map((command) => ({ tool: 'Bash', input: { command } }));
    const { needsApproval, run } = this.#checked(original.needsApproval, toCalls);
    return {
      ...original,
      needsApproval,
      shell: {
        run: async (action): Promise<ShellResult> => {
          const [result, promotion] = await run(action, () => original.shell.run(action));
          const last = result.output.at(-1);
          return last
            ? { ...result, output: result.output.with(-1, { ...last, stdout: last.stdout + promotion }) }
            : result;
        },
      },
    };
  }

  #patch(original: ApplyPatchTool): Tool {
    const toCalls = (operation: ApplyPatchOperation): ToolCall[] => [
      { tool: operation.type === 'update_file' ? 'Edit' : 'Write', input: { file_path: operation.path } },
      ...('moveTo' in operation && operation.moveTo
        ? [{ tool: 'Write', input: { file_path: operation.moveTo } }]
        : []),
    ];
    const { needsApproval, run } = this.#checked(original.needsApproval, toCalls);
    const apply = async (
      operation: ApplyPatchOperation,
      work: () => Promise<unknown>,
    ): Promise<ApplyPatchResult> => {
      const [result, promotion] = (await run(operation, work)) as [ApplyPatchResult | undefined, string];
      return promotion ? { ...result, output: (result?.output ?? '') + promotion } : { ...result };
    };
    const { editor } = original;
    return {
      ...original,
      needsApproval,
      editor: {
        createFile: (operation, context) => apply(operation, () => editor.createFile(operation, context)),
        updateFile: (operation, context) => apply(operation, () => editor.updateFile(operation, context)),
        deleteFile: (operation, context) => apply(operation, () => editor.deleteFile(operation, context)),
      },
    };
  }

  /** The SDK runs a shell or patch action only if `needsApproval` said no, or if a person has said yes. */
  #checked<Action extends object>(
    hostNeeds: (context: RunContext, action: Action, callId?: string) => Promise<boolean>,
    toCalls: (action: Action) => ToolCall[],
  ): {
    needsApproval: typeof hostNeeds;
    run<Result>(action: Action, work: () => Promise<Result>): Promise<[Result, string]>;
  } {
    const unasked = new WeakSet<Action>();
    return {
      needsApproval: async (context, action, callId) => {
        const questions = await Promise.all(toCalls(action).map((call) => this.#session.question(call)));
        if (questions.some(Boolean) || (await hostNeeds(context, action, callId))) return true;
        unasked.add(action);
        return false;
      },
      run: async (action, work) => {
        for (const call of toCalls(action)) {
          const refusal = await this.#session.admit(call, !unasked.has(action));
          if (refusal !== undefined) throw new Error(refusal);
        }
        const result = await work();
        this.#pendingPromotions.push(...toCalls(action));
        return [result, await this.#promotions()];
      },
    };
  }

  async #promotions(): Promise<string> {
    const texts = await Promise.all(
      this.#pendingPromotions.splice(0).map((call) => this.#session.afterCall(call)),
    );
    return texts.join('');
  }
}

function isApproved(
  context: RunContext,
  call: { name: string; namespace?: string; callId: string },
): boolean {
  const toolName = call.namespace ? `${call.namespace}.${call.name}` : call.name;
  return context.isToolApproved({ toolName, callId: call.callId }) === true;
}

/** The SDK reports arguments that are not JSON itself; to the policy they are unknown. */
export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined for an image or a file, which text cannot stand in for. */
function asText(output: unknown): string | undefined {
  const kinds = [output].flat().map((part) => (isRecord(part) ? part.type : undefined));
  if (kinds.includes('image') || kinds.includes('file')) return undefined;
  const isText = typeof output === 'string' || (kinds.length > 0 && kinds.every((kind) => kind === 'text'));
  return isText ? contentText(output) : (JSON.stringify(output) ?? '');
}
