"""Times `remir lsp` as an editor sees it."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

Times = tuple[float, float]  # wall and CPU milliseconds


class Server:
    def __init__(self, remir: Path) -> None:
        self.process = subprocess.Popen([remir, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        return json.loads(self.process.stdout.read(length + 2))

    def clock(self) -> Times:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return 1000 * time.perf_counter(), sum(int(each.read_text().split()[0]) for each in threads) / 1e6


def measure(remir: Path, path: Path, runs: int) -> dict[str, Times]:
    """The median time of each answer. The edits misspell the file's first opcode, and put it right again."""
    text = path.read_text()
    opcode = re.search(r"^  match .*?\b([A-Z]+_\w+)\b(?!\$)", text, re.MULTILINE) or sys.exit(f"{path} matches no opcode")
    lines = text[: opcode.end(1)].split("\n")
    end, past = ({"line": len(lines) - 1, "character": len(lines[-1]) + more} for more in (0, 1))
    uri = path.resolve().as_uri()
    server = Server(remir)
    samples: dict[str, list[Times]] = defaultdict(list)

    def answer(name: str, start: Times) -> Any:
        message, now = server.receive(), server.clock()
        samples[name].append((now[0] - start[0], now[1] - start[1]))
        return message

    def edit(version: int, until: dict[str, int], new: str) -> Times:
        start, change = server.clock(), {"range": {"start": end, "end": until}, "text": new}
        server.send("textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]})
        return start

    server.send("initialize", {"capabilities": {}}, id=0)
    server.send("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "remir", "version": 0, "text": text}})
    for _ in "reply", "errors", "lint":
        server.receive()
    for run in range(runs):
        if not answer("an edit that makes an error", edit(2 * run + 1, end, "Q"))["params"]["diagnostics"]:
            sys.exit(f"{opcode[1]}Q gave no error")
        start = edit(2 * run + 2, past, "")
        answer("an edit that mends it", start)
        answer("the lint after that", start)
        start = server.clock()
        server.send("textDocument/completion", {"textDocument": {"uri": uri}, "position": end}, id=run + 1)
        answer("completion of an opcode", start)
    server.process.communicate()
    return {name: (statistics.median(each[0] for each in times), statistics.median(each[1] for each in times)) for name, times in samples.items()}
