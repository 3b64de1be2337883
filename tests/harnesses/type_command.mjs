// Stands in for a person at dsh's prompt: its SDK does not run slash commands, so the model "types" them.
export const name = 'type-command'
export const inject = ['tools', 'commands']

export function apply(ctx) {
  ctx.tools.register({
    name: 'type_command',
    description: 'Run a slash command',
    parameters: { type: 'object', properties: { line: { type: 'string' } } },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    execute: async ({ line }, exec) => JSON.stringify(await ctx.commands.execute(exec.agent, line, [], exec.signal)),
  })
}
