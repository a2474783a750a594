"""usage: damage.py HOW [SEED]

Writes over the recording, as a program might by mistake.
"""

import os
import random
import sys

how, chance = sys.argv[1], random.Random(sys.argv[-1])
file = os.open(os.environ["HEDDLE_PROFILE"], os.O_RDWR)
# The parts of the file that are in use. A record has its head and text, sites, frames and spans.
parts: list[tuple[int, int]] = []
try:
    while True:
        start = os.lseek(file, parts[-1][1] if parts else 0, os.SEEK_DATA)
        parts.append((start, os.lseek(file, start, os.SEEK_HOLE)))
except OSError:
    pass


def write_over(chosen: list[tuple[int, int]], with_zeros: bool = False) -> None:
    for begin, end in chosen:
        os.pwrite(file, bytes(end - begin) if with_zeros else chance.randbytes(end - begin), begin)


# The records of the two threads have equally many parts.
heads = parts[1 :: (len(parts) - 1) // 2]
if how == "header":
    write_over(parts[:1])
elif how == "head":
    write_over([(heads[0][0], heads[0][0] + 64)])
elif how == "tail":
    write_over([part for part in parts if part >= heads[-1]], with_zeros=True)
elif how == "all":
    write_over(parts)
elif how == "scattered":
    for first, last in parts[1:] * 12:
        at = first + int((last - first) * chance.random() ** 3)
        write_over([(at, at + chance.choice((1, 4, 8)))], with_zeros=chance.random() < 0.2)
