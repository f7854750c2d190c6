"""`gymcraft mcp`: a task as the tools of an MCP server."""
