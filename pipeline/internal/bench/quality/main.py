"""Measures whether skillmend's edits help a real agent, beside two peers. docs/quality.md has the method."""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import mean

import peers
import tasks
import tool_skills
from agent import MODEL, ROOT, Agent, save, serve
from night import Run, mend

METHODS = ["written", "skillmend", "blind", "gepa"]


@dataclass
class Result:
    """One text of a skill on the unseen inputs."""

    percent: float
    text: str
    note: str = ""


def percent(runs: list[Run]) -> float:
    return 100 * mean(run.passed for run in runs)


def kept(path: Path, measure: Callable[[], Result]) -> Result:
    """Measures only what an earlier run has not."""
    if not path.exists():
        save(path, asdict(measure()))
    result = Result(**json.loads(path.read_text()))
    print(f"{path.stem}: {result.percent:.0f}% {result.note}", flush=True)
    return result


def measure_task(agent: Agent, work: Path, task: tasks.Task, method: str) -> Result:
    text, note = task.instructions, ""
    if method == "skillmend":
        night = mend(work / task.name, task.name + ".md", text + "\n", tasks.runs_of(agent, text, task.traffic), agent, tasks.MAX_TOKENS)
        text, note = night.content.strip(), f"{night.outcome} ({night.replays} replays)"
    elif method == "blind":
        text = peers.blind(task)
    elif method == "gepa":
        text = peers.by_gepa(task, agent)
    return Result(percent(tasks.runs_of(agent, text, task.unseen)), text, note)


def measure_tool_skill(agent: Agent, work: Path, skill: tool_skills.ToolSkill, method: str) -> Result:
    content, note = skill.whole() if method == "whole" else skill.without_rule(), ""
    if method == "skillmend":
        traffic = tool_skills.runs_of(agent, skill, content, tool_skills.TRAFFIC)
        editor = f"llm: {{base_url: '{agent.base_url}', model: {MODEL}, temperature: 0, max_reply_tokens: 400, request_timeout: 20m}}\n"
        night = mend(work / Path(skill.file_name).stem, skill.file_name, content, traffic, agent, tool_skills.MAX_TOKENS,
                     editor + "diagnose: {max_runs: 0}\nevidence: {max_tokens: 1200}\nimprove: {candidates: 2}\n")
        content, note = night.content, f"{night.outcome} ({night.replays} replays)"
    runs = tool_skills.runs_of(agent, skill, content, tool_skills.UNSEEN)
    return Result(percent(runs), content, f"{sum(len(run.messages) > 2 for run in runs)} of {len(runs)} runs called a tool. {note}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data/tasks/data", help="the folder data of orhonovich/instruction-induction")
    parser.add_argument("--work", type=Path, default=ROOT / "bin/bench-quality", help="where replies and results are kept; delete it to start anew")
    parser.add_argument("--tasks", nargs="*", choices=tasks.NAMES, default=tasks.NAMES)
    parser.add_argument("--methods", nargs="*", choices=METHODS[1:], default=METHODS[1:])
    parser.add_argument("--no-tool-skills", action="store_true")
    parser.add_argument("--jobs", type=int, default=4, help="measures to take at once; Ollama batches their requests")
    parser.add_argument("--port", type=int, default=18434, help="a free one, for Ollama")
    options = parser.parse_args()
    if not (options.data / "annotations").is_dir():
        parser.error(f"{options.data} has no tasks: clone github.com/orhonovich/instruction-induction, and give its folder data as --data")
    work, methods = options.work.resolve(), ["written", *options.methods]
    with serve(work, options.port, options.jobs) as agent, ThreadPoolExecutor(options.jobs) as pool:
        measures = {f"{name}.{m}": partial(measure_task, agent, work, tasks.load(options.data, name), m) for m in methods for name in options.tasks}
        for m in [] if options.no_tool_skills else ["whole", "without_rule", "skillmend"]:
            measures |= {f"{Path(skill.file_name).stem}.{m}": partial(measure_tool_skill, agent, work, skill, m) for skill in tool_skills.SKILLS}
        results = dict(zip(measures, pool.map(kept, [work / f"{key}.json" for key in measures], measures.values()), strict=True))
    table = {name: [results[f"{name}.{m}"].percent for m in methods] for name in options.tasks}
    if table:
        table["mean"] = [mean(column) for column in zip(*table.values(), strict=True)]
        print("\n| Task | " + " | ".join(methods) + " |\n|---|" + "--:|" * len(methods))
        for name, row in table.items():
            print(f"| {name} | " + " | ".join(f"{value:.0f}%" for value in row) + " |")


if __name__ == "__main__":
    main()
