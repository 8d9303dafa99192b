"""Two skills of the bundled library that use tools, each with one rule taken out, in a made-up lab."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import yaml

from agent import ROOT, Agent, Message
from night import Run
from tasks import plain

TRAFFIC, UNSEEN = range(20), range(100, 110)
MAX_TOKENS, MAX_TURNS = 80, 5


@dataclass
class ToolSkill:
    file_name: str
    rule: str
    # tools gives the arguments of each tool.
    tools: dict[str, list[str]]
    # These take the number of a scenario. In the even ones, the rack is offline.
    request: Callable[[int], str]
    expected: Callable[[int], str]

    def whole(self) -> str:
        return (ROOT / "skills/library/skills" / self.file_name).read_text()

    def without_rule(self) -> str:
        assert self.rule in self.whole(), f"{self.file_name} no longer has the rule"
        return self.whole().replace(self.rule, "")


SKILLS = [
    ToolSkill(
        "health-check.yaml",
        "Start your answer with one word: HEALTHY when everything answers, DEGRADED when something is down but every\n"
        "  interface has a device, and DOWN when an interface has none. ",
        {"list_hosts": [], "get_device_info": ["host_name"], "list_userinterfaces": [], "get_compatible_hosts": ["interface"]},
        lambda n: f"Do the health check of rack-{n}.", lambda n: "HEALTHY" if n % 2 else "DOWN",
    ),
    ToolSkill(
        "incident-response.yaml", " If the host is offline, report that and stop.",
        {name: ["host_name"] for name in ("get_device_info", "take_control", "release_control", "capture_screenshot", "execute_device_action")},
        lambda n: json.dumps({"type": "alert.blackscreen", "host_name": f"rack-{n}"}), lambda n: "passed" if n % 2 else "offline",
    ),
]


def result_of(tool: str, scenario: int) -> str:
    host = {"host_name": f"rack-{scenario}", "online": scenario % 2 == 1}
    if tool in ("list_hosts", "get_device_info"):
        return json.dumps(host)
    if tool == "list_userinterfaces":
        return '["shop"]'
    if tool == "get_compatible_hosts":
        return json.dumps([host] if host["online"] else [])
    if not host["online"]:
        return "No answer."
    return "The home screen is showing." if tool == "capture_screenshot" else "Done."


def runs_of(agent: Agent, skill: ToolSkill, content: str, scenarios: range) -> list[Run]:
    """A run passes when it called a tool, and its answer has the expected word."""
    system: Message = {"role": "system", "content": yaml.safe_load(content)["system_prompt"]}
    runs = []
    for n in scenarios:
        messages: list[Message] = [{"role": "user", "content": skill.request(n)}]
        for _ in range(MAX_TURNS):
            reply = agent.chat([system, *messages], MAX_TOKENS, skill.tools)
            messages.append(reply)
            for call in reply.get("tool_calls", []):
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result_of(call["function"]["name"], n)})
            if not reply.get("tool_calls"):
                break
        answered = messages[-1]["role"] == "assistant" and skill.expected(n).lower() in plain(messages[-1]["content"]).split()
        runs.append(Run(messages, answered and len(messages) > 2, skill.expected(n)))
    return runs
