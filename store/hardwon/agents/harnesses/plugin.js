// The plugin only forwards: it gives each event to `hardwon-hook` in Claude Code's format, and never throws.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'

// A project's copy stands back for the user's, or each event would come twice.
const superseded = () => Boolean(hardwon.usersCopy) && existsSync(hardwon.usersCopy)

/** Resolves to what the hook printed, or to {} if it is gone, broken or stuck. */
const run = (payload) =>
  new Promise((resolve) => {
    const [program, ...args] = hardwon.hook
    const options = { timeout: hardwon.seconds * 1000, killSignal: 'SIGKILL', windowsHide: true }
    const input = JSON.stringify(payload)
    execFile(program, args, options, (_error, printed) => resolve(printed)).stdin.on('error', () => {}).end(input)
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}))

const textOf = (parts) => parts.filter((part) => part.type === 'text').map((part) => part.text).join('\n')

/** One session's events. `where` goes with each, and `show` puts a line before the person. */
class Session {
  #owedStart
  #compacting

  constructor(where, source, show) {
    this.where = where
    this.show = show
    this.#owedStart = source
  }

  /** The text to add to a prompt. */
  prompt(prompt, scripted) {
    return this.#context('UserPromptSubmit', { prompt, scripted })
  }

  /** The reason for which the call must not run, if there is one. */
  async before(tool_name, tool_input) {
    if (!RegExp(hardwon.before).test(tool_name)) return undefined
    return (await this.#tell('PreToolUse', { tool_name, tool_input })).permissionDecisionReason
  }

  /** The text to add to a call's result. */
  async after(tool_name, tool_input, tool_response) {
    if (!RegExp(hardwon.after).test(tool_name)) return ''
    return this.#context('PostToolUse', { tool_name, tool_input, tool_response })
  }

  stopped(last_assistant_message) {
    return this.#tell('Stop', { last_assistant_message })
  }

  /** `summary` may be a promise. */
  compacted(summary) {
    this.#owedStart = 'compact'
    this.#compacting = Promise.resolve(summary).then((text) => this.#tell('PostCompact', { compact_summary: text }))
    return this.#compacting
  }

  /** A session's start has no message of its own, so the baseline goes with the next one. */
  async #context(event, fields) {
    const source = this.#owedStart
    this.#owedStart = undefined
    await this.#compacting
    const start = source ? await this.#tell('SessionStart', { source }) : {}
    const answer = await this.#tell(event, fields)
    return [start.additionalContext, answer.additionalContext].filter(Boolean).join('\n')
  }

  async #tell(hook_event_name, fields) {
    const { systemMessage, hookSpecificOutput } = await run({ hook_event_name, ...this.where, ...fields })
    // A screen that has closed is no reason to fail the call.
    if (systemMessage) Promise.resolve(systemMessage).then(this.show).catch(() => {})
    return hookSpecificOutput ?? {}
  }
}
