"""The agent: a small model on Ollama, with its replies kept on disk so that a stopped benchmark goes on where it was."""

import hashlib
import json
import os
import socket
import subprocess
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

ROOT = Path(__file__).resolve().parents[4]
REPOSITORY, MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "smollm2-1.7b"


class Function(TypedDict):
    name: str
    arguments: str


class ToolCall(TypedDict):
    id: str
    function: Function


class Message(TypedDict):
    role: str
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]


@dataclass
class Agent:
    base_url: str
    cache: Path

    def chat(self, messages: list[Message], max_tokens: int, tools: dict[str, list[str]] | None = None) -> Message:
        """Returns the model's next message at temperature 0. tools gives each tool's arguments, which are all text."""
        request: dict[str, object] = {"model": MODEL, "messages": messages, "temperature": 0, "max_tokens": max_tokens}
        if tools:
            request["tools"] = [
                {"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": {a: {"type": "string"} for a in arguments}}}}
                for name, arguments in tools.items()
            ]
        body = json.dumps(request).encode()
        path = self.cache / f"{hashlib.sha256(body).hexdigest()}.json"
        if not path.exists():
            post = urllib.request.Request(self.base_url + "/chat/completions", body, {"Content-Type": "application/json"})
            with urllib.request.urlopen(post, timeout=1800) as response:
                save(path, json.load(response)["choices"][0]["message"])
        reply: Message = json.loads(path.read_text())
        return reply

    def answer(self, instructions: str, request: str, max_tokens: int) -> str:
        return self.chat([{"role": "system", "content": instructions}, {"role": "user", "content": request}], max_tokens)["content"]


def save(path: Path, value: object) -> None:
    """Writes JSON whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_suffix(f".{threading.get_ident()}.new")
    staged.write_text(json.dumps(value, indent=1, ensure_ascii=False))
    staged.replace(path)


@contextmanager
def serve(work: Path, port: int, parallel: int) -> Iterator[Agent]:
    """Starts Ollama on loopback with the model. The port is fixed, since skillmend's cache of replies goes by the server's address."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))  # This fails where another program has the port.
    models = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "skillmend" / "models"
    env = os.environ | {
        "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(models), "OLLAMA_NO_CLOUD": "1", "OLLAMA_KEEP_ALIVE": "1h", "OLLAMA_NUM_PARALLEL": str(parallel),
    }
    ollama = subprocess.run([ROOT / ".ci/tool", "ollama"], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    work.mkdir(parents=True, exist_ok=True)
    with (work / "ollama.log").open("w") as log, subprocess.Popen([ollama, "serve"], env=env, stdout=log, stderr=log) as server:
        try:
            while not answers(port):
                if server.poll() is not None:
                    raise SystemExit(f"Ollama ended; see {log.name}")
                time.sleep(0.5)
            subprocess.run([ROOT / ".ci/ollama-model", REPOSITORY, MODEL], env=env, check=True)
            yield Agent(f"http://127.0.0.1:{port}/v1", work / "replies")
        finally:
            server.terminate()


def answers(port: int) -> bool:
    try:
        urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=5).close()
    except (urllib.error.URLError, TimeoutError):
        return False
    return True
