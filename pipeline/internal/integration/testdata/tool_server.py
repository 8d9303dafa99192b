"""An MCP server made with the official Python SDK: on stdio, or with "http" on a free port that it prints."""
import socket
import sys

import uvicorn
from mcp.server import MCPServer

server = MCPServer("lab")


@server.tool()
def look(device: str) -> str:
    """Says what a device shows."""
    if device != "tv":
        raise ValueError("no such device")
    return "the home screen"


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
