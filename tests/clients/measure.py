"""Prints what requests cost: `tests/clients/run target/release/bmc measure`."""

import os
import statistics
import subprocess
import time
import unittest
from collections.abc import Callable

from apalache_rpc.client import JsonRpcClient
from support import server

# Quint's own client, without the seconds that Quint takes to start and to compile a spec.
CHECKS = """
const { connect, createConfig } = require(process.env.QUINT_PACKAGE + '/dist/src/apalache')
const config = createConfig({}, require('fs').readFileSync(0, 'utf8'), { maxSteps: 10 })
connect({ hostname: '127.0.0.1', port: process.argv[1] }, '0.62.4', 0).then(async connection => {
  for (let round = 0; round < 100; round++) {
    const start = performance.now()
    ;(await connection.unwrap().check(config)).unwrap()
    console.log((performance.now() - start) / 1000)
  }
})
"""


def report(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {statistics.median(seconds) * 1000:.2f} ms, least {min(seconds) * 1000:.2f} ms")


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


class Measure(unittest.TestCase):
    def test_explorer(self) -> None:
        with server() as own, JsonRpcClient("127.0.0.1", own.port) as client:

            def load() -> None:
                client.dispose_spec()
                self.assertIsNotNone(client.load_spec(["Walk.tla", "Limits.tla"], "Init", "Next", ["Small"], None))

            def step(transition: int) -> None:
                with client.sequence(strict=True) as sequence:
                    sequence.assume_transition(transition)
                    sequence.next_step()
                    sequence.check_invariants(1, 0)

            report("disposeSpec and loadSpec", [timed(load) for _ in range(100)])
            report("a call with no work", [timed(lambda: client.rollback(0)) for _ in range(1000)])
            steps: list[float] = []
            for _ in range(50):
                client.rollback(0)
                step(0)
                for _ in range(20):
                    steps.append(timed(lambda: step(len(steps) % 2)))
            report("a step", steps)

    def test_checks(self) -> None:
        quint = ["node", f"{os.environ['QUINT_PACKAGE']}/dist/src/cli.js"]
        compiled = subprocess.check_output([*quint, "compile", "counter.qnt", "--invariant=inRange"])
        with server() as own:
            seconds = subprocess.check_output(["node", "-e", CHECKS, str(own.port)], input=compiled)
        report("a check", [float(line) for line in seconds.split()])
