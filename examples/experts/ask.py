"""Ask the two experts beside this file: `ARCHMATE_MODEL=... python ask.py "how do I stop a goroutine"`."""

import sys
from pathlib import Path

from archmate import Router

router = Router(settings=Path(__file__).with_name("archmate.toml"))
question = " ".join(sys.argv[1:]) or "how do I stop a goroutine"
decision = router.route(question)
print(f"[{decision.route or 'default'}, decided by {decision.decided_by}]")
for piece in router.stream(question, decision=decision):
    print(piece, end="", flush=True)
print()
