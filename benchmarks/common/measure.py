"""Runs the command in its arguments, and prints its seconds and peak memory as JSON.

On Linux a child's peak starts from its parent's, so the parent is this small script.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    peak_kibibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(json.dumps({"seconds": seconds, "peak_bytes": 1024 * peak_kibibytes}))
    sys.exit(status)
