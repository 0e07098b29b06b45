"""Prints `N passed, N failed` for the run whose Bazel build events are in the named file.

A doctest program counts by its test cases. Any other test, and a target that did not build, counts as one.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

DOCTEST_SUMMARY = re.compile(r"^\[doctest\] test cases:.*?(\d+) passed \|\s*(\d+) failed", re.MULTILINE)


def count_result(result: dict[str, Any]) -> tuple[int, int]:
    logs = [file["uri"] for file in result.get("testActionOutput", []) if file["name"] == "test.log"]
    log = "".join(Path(unquote(urlparse(uri).path)).read_text(errors="replace") for uri in logs)
    summaries = DOCTEST_SUMMARY.findall(log)
    passed = sum(int(count) for count, _ in summaries)
    failed = sum(int(count) for _, count in summaries)
    if result.get("status") != "PASSED":
        return passed, max(failed, 1)
    return (passed if summaries else 1), failed


def main() -> int:
    counts = []
    for line in Path(sys.argv[1]).read_text().splitlines():
        event = json.loads(line)
        if "testResult" in event:
            counts.append(count_result(event["testResult"]))
        elif "targetCompleted" in event["id"] and not event.get("completed", {}).get("success"):
            counts.append((0, 1))
    passed = sum(count for count, _ in counts)
    failed = sum(count for _, count in counts)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
