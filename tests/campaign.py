"""A long differential run: python tests/campaign.py FIRST_SEED COUNT. It prints each seed that the JVM disputes."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from generator import random_model
from judge import Judge, assert_agrees

from verij.errors import LimitReached

SECONDS = 10  # for one model on one engine


def verdicts(judge, folder, seed):
    folder.mkdir()
    (folder / "M.java").write_text(random_model(seed))
    judgement = judge(folder, "M", 600)
    if judgement.rejection or not (judgement.states or judgement.errors):
        yield "skipped", judgement.rejection if "javac" in str(judgement.rejection) else None
        return
    for engine in ("explicit", "symbolic"):
        start = time.monotonic()
        try:
            assert_agrees(folder, judgement, engine, SECONDS)
            yield (
                f"{engine} agrees",
                f"slow: {time.monotonic() - start:.0f} s" if time.monotonic() - start > 10 else None,
            )
        except LimitReached as limit:
            yield f"{engine} reached a limit", str(limit)
        except Exception as fault:
            yield f"{engine} DISAGREES", repr(fault)[:200]


def main(first, count):
    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(Path(scratch))
        for seed in range(first, first + count):
            for verdict, remark in verdicts(judge, Path(scratch) / str(seed), seed):
                totals[verdict] += 1
                if remark:
                    print(seed, verdict, remark, flush=True)
        judge.close()
    print(dict(totals))
    return any("DISAGREES" in verdict for verdict in totals)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
