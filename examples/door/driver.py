"""An implementation of door.qnt that jams too late."""

import json
import sys

state, misses = "locked", 0
for line in sys.stdin:
    step = json.loads(line)
    if step["action"] == "lock":
        state = "locked"
    elif step["action"] == "enter" and int(step["picks"]["code"]["#bigint"]) == 1234:
        state, misses = "open", 0
    elif step["action"] == "enter":
        misses += 1
        state = "jammed" if misses > 2 else "locked"
    print(json.dumps({"state": state, "misses": misses}), flush=True)
