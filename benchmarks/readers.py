"""Time and peak memory of reading a large CSV file and a large mailbox, against a tenth of each.

    python -m benchmarks.readers SCRATCH-FOLDER [MEGABYTES]

The files are generated there, read in a process of their own, and deleted.
"""

import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from citegraph.core.config.mapping import ReadingConfig
from citegraph.read import read_file

WORDS = "the ward opens at nine and Zoë will bring forms for each new patient who asks about diet or visits".split()  # noqa: SIM905
TRIPLE = {"predicate": "allergic_to", "object": "{allergen}", "valid_at": "{since}"}
TABLE = {"id": "{id}", "about_id": {"has_mrn": "{mrn}"}, "triples": [TRIPLE]}


def sentence(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def row(number: int, chance: random.Random) -> str:
    header = "" if number else "id,mrn,allergen,since,note\n"
    since = f"{chance.randint(1990, 2025)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    return f"{header}{number},{chance.randrange(10**7):08},substance {number % 500},{since},{sentence(chance, 45)}\n"


def message(number: int, chance: random.Random) -> str:
    own = "".join(f"{sentence(chance, 14)}\n" for _ in range(30))
    quoted = "".join(f"> {sentence(chance, 14)}\n" for _ in range(60))
    return (
        f"From a@example.org Mon Mar  2 09:00:00 2026\nFrom: Person {number % 900} <p{number % 900}@example.org>\n"
        f"Date: Mon, 2 Mar 2026 09:{number // 60 % 60:02}:{number % 60:02} +0000\nSubject: Re: rota\n"
        f"Message-ID: <{number}@example.org>\nContent-Type: text/plain; charset=utf-8\n\n"
        f"{own}\nOn Sun, 1 Mar 2026 at 08:00, Bo <bo@example.org> wrote:\n{quoted}\n"
    )


def generate(path: Path, record: Callable[[int, random.Random], str], size: int) -> None:
    chance, number = random.Random(0), 0
    with path.open("wb") as file:
        while size > 0:
            size -= file.write(record(number, chance).encode())
            number += 1


def measure(path: Path) -> str:
    start = time.process_time()
    settings = ReadingConfig.model_validate({"tables": [TABLE]})
    counts = Counter(type(reading).__name__ for reading in read_file(path, settings))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{counts['Episode']:,} episodes, {counts['Problem']} problems, {seconds:.1f} CPU s, peak {peak:.0f} MB"


def main(folder: Path, megabytes: int) -> None:
    for suffix, record in ((".csv", row), (".mbox", message)):
        for size in (megabytes // 10, megabytes):
            path = folder / f"readers-benchmark{suffix}"
            try:
                generate(path, record, size * 10**6)
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    print(f"{suffix} {size} MB: {process.submit(measure, path).result()}", flush=True)
            finally:
                path.unlink(missing_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
