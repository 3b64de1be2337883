"""The one table of tools that MCP, dsh and `hardwon call` serve."""
