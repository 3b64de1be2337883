export const Hardwon = async ({ client, directory }) => {
  if (superseded()) return {}
  const sessions = new Map()
  const lastSaid = new Map()
  const show = (message) => client.tui.showToast({ body: { message, variant: 'info' } })
  const fetched = (request) => request.then((reply) => reply.data).catch(() => undefined)

  const open = async (id) => {
    const parent = (await fetched(client.session.get({ path: { id } })))?.parentID
    return new Session({ session_id: parent ?? id, agent_id: parent && id, cwd: directory }, 'startup', show)
  }
  const session = (id) => sessions.get(id) ?? sessions.set(id, open(id)).get(id)

  const summary = async (id) => {
    const messages = (await fetched(client.session.messages({ path: { id } }))) ?? []
    return textOf(messages.findLast(({ info }) => info.summary === true)?.parts ?? [])
  }

  return {
    async config(config) {
      // An entry of the user's, such as `enabled: false`, has the last word.
      config.mcp = { ...config.mcp, hardwon: { type: 'local', command: hardwon.server, ...config.mcp?.hardwon } }
    },

    async 'chat.message'({ sessionID }, { message, parts }) {
      const current = await session(sessionID)
      current.where.permission_mode = message.agent === 'plan' ? 'plan' : 'default'
      const typed = parts.filter((part) => !part.synthetic && !part.ignored)
      const text = await current.prompt(textOf(typed), process.argv.includes('run'))
      // Parts are sorted by their ids.
      const id = `${parts.map((part) => part.id).sort().at(-1) ?? `prt_${message.id}`}hardwon`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      const reason = await (await session(sessionID)).before(tool, args)
      if (reason) throw new Error(reason)
    },

    async 'tool.execute.after'({ tool, sessionID, args }, result) {
      const response = { output: tool === 'bash' ? result?.output : '', exit_code: result?.metadata?.exit }
      const text = await (await session(sessionID)).after(tool, args, response)
      if (text && result) result.output += `\n\n${text}`
    },

    async 'experimental.text.complete'({ sessionID }, { text }) {
      lastSaid.set(sessionID, text)
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID
      if (type === 'session.idle') await (await session(id)).stopped(lastSaid.get(id))
      if (type === 'session.compacted') await (await session(id)).compacted(summary(id))
    },
  }
}
