// Hardwon's plugin for DeepSeek Harness. It only forwards: every decision is made by one Python child,
// which speaks a JSON object per line. It imports no package, so it loads wherever it lies.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { cpus, loadavg } from 'node:os'
import { createInterface } from 'node:readline'

export const name = 'hardwon'
export const inject = ['tools', 'systemPrompt']

// For a start, the model and a router; up to three times as long on a crowded machine.
const patienceMs = () => 10_000 * Math.min(Math.max(loadavg()[0] / (cpus().length || 1), 1), 3)
const TOOL_MS = 600_000
const RESTART_PAUSE_MS = 5_000
const UNAVAILABLE = 'Hardwon is not answering. Go on without it; `hardwon doctor` shows why.'

/** The Python child, started again on the next request if it has died. */
class Child {
  #config
  #process
  #waiting = new Map()
  #notBefore = 0

  constructor(config) {
    this.#config = config
  }

  /** Resolves to the reply, or to {} when the child is dead or slow: a turn never fails for memory. */
  ask(request, timeoutMs) {
    if (!this.#process && Date.now() >= this.#notBefore) this.#start()
    if (!this.#process) return Promise.resolve({})
    return new Promise((resolve) => {
      const id = randomUUID()
      const line = JSON.stringify({ id, ...request })
      const settle = (reply) => {
        clearTimeout(timer)
        this.#waiting.delete(id)
        resolve(reply)
      }
      const timer = setTimeout(() => {
        settle({})
        // It is stuck. The next request starts another, unless this one may still be running a tool.
        if (!this.#waiting.size) this.#process?.kill('SIGKILL')
      }, timeoutMs)
      this.#waiting.set(id, settle)
      this.#process.stdin.write(`${line}\n`)
    }).catch(() => ({}))
  }

  stop() {
    this.#notBefore = Infinity
    this.#process?.stdin.end()
  }

  #start() {
    const child = spawn(this.#config.command, this.#config.args, { stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true })
    let answered = false
    const gone = () => {
      if (this.#process !== child) return
      this.#process = undefined
      // One that never answered is broken, and starting it for every event would slow the session.
      if (!answered) this.#notBefore = Math.max(this.#notBefore, Date.now() + RESTART_PAUSE_MS)
      for (const settle of this.#waiting.values()) settle({})
    }
    this.#process = child
    child.on('error', gone).on('close', gone).stdin.on('error', gone)
    createInterface({ input: child.stdout }).on('line', (line) => {
      try {
        const reply = JSON.parse(line)
        answered = true
        this.#waiting.get(reply.id)?.(reply)
      } catch {
        // Something in the user's Python printed while starting.
      }
    })
  }
}

const note = (text) => ({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: name } })
const call = ({ name, arguments: given }) => ({ name, arguments: { command: given?.command, workdir: given?.workdir, file_path: given?.file_path } })

export async function apply(ctx, config) {
  const child = new Child(config)
  ctx.effect(() => () => child.stop())

  // The agent can move to another folder, which the session's header does not show. dsh 0.1 has no such service.
  const cwd = (session) => session?.header.cwd && (ctx.get('workingDirectory')?.get(session) ?? session.header.cwd)
  const where = (session) => ({ session_id: session?.id, cwd: cwd(session), origin: session?.header.origin })
  const planning = (agent) => {
    const mode = agent && ctx.get('planMode')?.get?.(agent)
    return mode?.pending ?? mode?.active
  }

  const hello = await child.ask({ event: 'hello' }, patienceMs())
  if (!hello.tools) return
  const tell = (event, session, fields) => child.ask({ event, ...where(session), ...fields }, patienceMs())

  ctx.systemPrompt.section({ name: `${name}:usage`, order: 5000, text: hello.instructions, interpolate: false })

  for (const tool of hello.tools) {
    ctx.tools.register({
      ...tool,
      output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
      async execute(args, exec) {
        const reply = await child.ask({ event: 'tool', ...where(exec.agent?.session), name: tool.name, args }, TOOL_MS)
        if (reply.text === undefined) throw new Error(reply.error ?? UNAVAILABLE)
        return reply.text
      },
    })
  }

  const started = new WeakSet()
  const compactions = new WeakMap()
  const lastMessages = new WeakMap()

  ctx.on('agent/pre-step', async ({ agent, messages }, next) => {
    const { session } = agent
    const decision = await next()
    const starting = !started.has(session)
    const written = messages.filter((message) => message.source?.kind === 'user')
    if (decision.kind !== 'enter' || !(starting || written.length)) return decision
    await compactions.get(session)
    const { id, text } = await tell('agent/pre-step', session, { starting, messages: written, planning: planning(agent) })
    if (id) started.add(session)
    return text ? { ...decision, messages: [...decision.messages, note(text)] } : decision
  })

  ctx.on('tools/pre-execute', async (exec, next) => {
    if (!hello.guarded.includes(exec.name)) return next()
    const { denial } = await tell('tools/pre-execute', exec.agent?.session, { exec: { name: exec.name, arguments: exec.arguments } })
    return denial ? { kind: 'deny', reason: denial } : next()
  })

  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    if (!hello.watched.includes(exec.name)) return decision
    const { exitCode, stdout, stderr } = result.value ?? {}
    const error = result.isError ? result.content?.[0]?.text : undefined
    const { text } = await tell('tools/post-execute', exec.agent?.session, {
      exec: call(exec),
      planning: planning(exec.agent),
      result: { isError: result.isError, error, meta: { path: result.meta?.path }, value: { exitCode, stdout, stderr } },
    })
    return text ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), note(text)] } : decision
  })

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'assistant/message') lastMessages.set(session, data.message?.content)
    if (type === 'turn/end') tell(type, session, { content: lastMessages.get(session)?.filter((block) => block.type === 'text') })
    if (type !== 'compaction/summary') return
    started.delete(session)
    compactions.set(session, tell(type, session, { data: { compactionId: data.compactionId, summary: data.summary } }))
  })

  ctx.inject(['commands'], ({ commands }) => {
    commands.register({
      name: 'memory',
      description: hello.command,
      input: { hint: hello.hint },
      async handler({ agent, rawInput }) {
        const { text, error } = await child.ask({ event: 'command', ...where(agent.session), rawInput }, TOOL_MS)
        return text === undefined ? { kind: 'error', text: error ?? UNAVAILABLE } : { kind: 'success', text }
      },
    })
  })
}
