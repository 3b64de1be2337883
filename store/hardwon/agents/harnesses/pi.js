export default function (pi) {
  if (superseded()) return
  const [command, ...args] = hardwon.server
  pi.registerMcpServer?.('hardwon', { command, args, exposure: 'direct' })

  let session, typed
  const open = ({ sessionManager: log, cwd, ui }, source) => {
    const where = { session_id: log.getSessionId(), cwd, transcript_path: log.getSessionFile() }
    session = new Session(where, source, (line) => ui.notify(line, 'info'))
  }

  pi.on('session_start', (_event, context) => {
    const told = context.sessionManager.getBranch().some((entry) => entry.customType === 'hardwon')
    open(context, told ? 'resume' : 'startup')
  })

  // Another branch of the session's tree has not seen what this one was told.
  pi.on('session_tree', (_event, context) => open(context, 'clear'))

  // Before skills and templates are expanded.
  pi.on('input', ({ text, source }) => {
    typed = { text, byPerson: source === 'interactive' }
  })

  pi.on('before_agent_start', async ({ prompt }, { hasUI }) => {
    const content = await session?.prompt(prompt && (typed?.text ?? prompt), !(hasUI && typed?.byPerson))
    return content ? { message: { customType: 'hardwon', content, display: false } } : undefined
  })

  pi.on('tool_call', async ({ toolName, input }) => {
    const reason = await session?.before(toolName, input)
    return reason ? { block: true, reason } : undefined
  })

  pi.on('tool_result', async ({ toolName, input, content, structuredContent, isError }) => {
    const output = 'command' in input ? textOf(content) : ''
    const text = await session?.after(toolName, input, { output, error: isError })
    return text ? { content: [...content, { type: 'text', text }], structuredContent } : undefined
  })

  pi.on('agent_end', async () => void (await session?.stopped()))
  pi.on('session_compact', async ({ compactionEntry }) => void (await session?.compacted(compactionEntry.summary)))
}
