"""The real `quint verify`."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from support import BMC, free_port, link, server, wait_until


class Verify(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(server())
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # With both in place, Quint has nothing to download.
        link(self.home / "apalache-dist-0.62.4/apalache/bin/apalache-mc", BMC)
        link(self.home / "rust-evaluator-v0.8.0/quint_evaluator", Path("quint_evaluator.cjs").resolve())

    def start(self, *words: str, port: int | None = None) -> "subprocess.Popen[str]":
        quint = ["node", f"{os.environ['QUINT_PACKAGE']}/dist/src/cli.js"]
        return subprocess.Popen(
            [*quint, *words, "counter.qnt", f"--server-endpoint=127.0.0.1:{port or self.server.port}"],
            env={**os.environ, "QUINT_HOME": str(self.home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def verify(self, code: int, text: str, *flags: str, port: int | None = None) -> str:
        with self.start("verify", *flags, "--verbosity=3", port=port) as quint:
            output, _ = quint.communicate("y\n")
        self.assertEqual(quint.returncode, code, output)
        self.assertIn(text, output)
        return output

    def trace(self, text: str, *flags: str) -> Any:
        path = self.home / "trace.itf.json"
        self.verify(1, text, *flags, f"--out-itf={path}")
        return json.loads(path.read_text())

    def configure(self, **checker: object) -> str:
        path = self.home / "apalache.json"
        path.write_text(json.dumps({"checker": {key.replace("_", "-"): value for key, value in checker.items()}}))
        return f"--apalache-config={path}"

    def test_quint_launches_the_server_itself(self) -> None:
        self.verify(0, "bmc is listening", "--invariant=inRange", port=free_port())

    def test_a_violation_keeps_large_integers(self) -> None:
        states = self.trace("found a counterexample", "--invariant=small")["states"]
        self.assertEqual(len(states), 4)
        self.assertEqual(states[3]["light"], {"tag": "On", "value": {"#bigint": "246913578024691357802469135780"}})

    def test_deadlock_is_checked_unless_the_configuration_says_no(self) -> None:
        self.assertEqual(len(self.trace("reached a deadlock", "--step=up")["states"]), 4)
        self.verify(0, "No violation found", "--step=up", self.configure(no_deadlock=True))

    def test_inductive_invariants(self) -> None:
        self.verify(0, "No violation found", "--inductive-invariant=typed", "--invariant=inRange")
        self.assertEqual(len(self.trace("counterexample", "--inductive-invariant=notInductive")["states"]), 2)

    def test_temporal_properties(self) -> None:
        self.verify(0, "No violation found", "--temporal=staysInRange")
        self.assertIn("loop", self.trace("repeats from there forever", "--temporal=reachesThree"))

    def test_random_transitions(self) -> None:
        seeded = self.configure(tuning={"smt.randomSeed": "1"})
        self.verify(1, "found a counterexample", "--random-transitions=true", "--invariant=small", seeded)

    def test_observations(self) -> None:
        self.verify(0, "No trace of up to 10 steps reached four.", "--search-observations=true")

    def test_an_undefined_operation_is_a_failure(self) -> None:
        self.verify(1, "division by zero", "--step=divide")

    def test_a_limit_is_a_failure(self) -> None:
        self.verify(1, "time limit was reached", "--init=seatPigeons", "--max-steps=0", self.configure(timeout_smt=1))

    def test_a_request_names_no_file(self) -> None:
        self.verify(1, "`config` is not supported in a request", self.configure(config="counter.cfg"))

    def test_a_client_that_leaves_cancels_its_check(self) -> None:
        with self.start("verify", "--init=seatPigeons") as quint:
            try:
                wait_until(self.server.workers)
                self.verify(0, "No violation found")
            finally:
                quint.kill()
        wait_until(lambda: not self.server.workers())
