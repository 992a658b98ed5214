"""Runs a command that prints "N leaves", and prints its time, peak memory and that number."""

import json
import re
import resource
import subprocess
import sys
import time

start = time.perf_counter()
output = subprocess.run(sys.argv[1:], check=True, capture_output=True, text=True).stdout
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
leaves = int(re.search(r"([\d,]+) leaves", output)[1].replace(",", ""))
print(json.dumps({"seconds": seconds, "peakMegabytes": peak, "leaves": leaves}))
