"""The real `apalache-rpc-client`, and plain HTTP for what it would never send."""

import base64
import gzip
import http.client
import json
import os
import signal
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest import mock

from apalache_rpc import client as rpc
from apalache_rpc.server import ApalacheServer
from support import BMC, Server, free_port, kilobytes, link, server, wait_until

SOURCES = ["Walk.tla", "Limits.tla"]
UP, DOWN = 0, 1
PIGEONS = 1


def number(value: int) -> dict[str, str]:
    return {"#bigint": str(value)}


class Exploring(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(server())

    def load(self, init: str = "Init", port: int | None = None) -> rpc.JsonRpcClient:
        client: rpc.JsonRpcClient = self.enterContext(rpc.JsonRpcClient("127.0.0.1", port or self.server.port))
        self.parts = client.load_spec(SOURCES, init, "Next", ["Small", "Rises"], "View")
        self.assertIsNotNone(self.parts)
        return client

    def take(self, client: rpc.JsonRpcClient, *transitions: int) -> int:
        for transition in transitions:
            self.assertIsInstance(client.assume_transition(transition), rpc.TransitionEnabled)
            snapshot: int = client.next_step()
        return snapshot


class Client(Exploring):
    def test_the_launcher_finds_and_stops_the_server(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        link(folder / "bin/apalache-mc", BMC)
        launcher = ApalacheServer(str(folder), "localhost", free_port())
        with mock.patch.dict(os.environ, PATH=str(folder / "bin")):
            self.addCleanup(launcher.stop_server)
            self.assertTrue(launcher.start_server())
        self.take(self.load(port=launcher.port), 0, UP)

    def test_parts_have_labels(self) -> None:
        self.load()
        labels = [[part["labels"] for part in self.parts[kind]] for kind in ["init", "next", "state", "action"]]
        self.assertEqual(labels, [[["I"]], [["Up"], ["Down"]], [["Small"]], [["Rises"]]])

    def test_steps_invariants_and_rollback(self) -> None:
        client = self.load()
        start = self.take(client, 0)
        self.assertEqual(client.assume_transition(DOWN), rpc.TransitionDisabled(DOWN, start))
        self.take(client, UP, UP)
        violation = client.check_invariants(1, 0)
        assert isinstance(violation, rpc.InvariantViolated)
        trace: Any = violation.trace
        self.assertEqual([state["x"] for state in trace["states"]], [number(0), number(2), number(4)])
        client.rollback(start)
        self.take(client, UP)
        self.assertIsInstance(client.check_invariants(1, 1), rpc.InvariantSatisfied)
        client.assume_transition(DOWN, check_enabled=False)
        self.assertIsInstance(client.check_invariants(0, 1), rpc.InvariantViolated)

    def test_states_models_and_compaction(self) -> None:
        client = self.load()
        after = self.take(client, 0, UP)
        models = [client.next_model("View") for _ in range(2)]
        self.assertCountEqual([model["oldValue"]["#tup"] for model in models], [[number(1), False], [number(2), True]])
        self.assertEqual([model["hasNext"] for model in models], [rpc.NextModelTrue(), rpc.NextModelFalse()])
        client.rollback(after)
        self.assertIsInstance(client.assume_state({"x": number(3)}), rpc.AssumptionDisabled)
        self.assertIsInstance(client.assume_state({"x": number(2)}), rpc.AssumptionEnabled)
        client.compact(self.parts["snapshot_id"])
        self.take(client, DOWN)
        found = client.query(["TRACE", "STATE", "OPERATOR"], operator="View")
        self.assertEqual([state["x"] for state in found["trace"]["states"]], [number(2), number(1)])
        self.assertEqual(found["state"], found["trace"]["states"][1])
        self.assertEqual(found["operatorValue"], {"#tup": [number(1), False]})

    def test_a_sequence_stops_at_its_first_failure(self) -> None:
        with self.load().sequence() as sequence:
            first, _ = sequence.assume_transition(0), sequence.next_step()
            failing, skipped = sequence.assume_transition(7), sequence.next_step()
        self.assertIsInstance(first.result, rpc.TransitionEnabled)
        self.assertEqual(failing.error and failing.error.code, -32602)
        self.assertFalse(skipped.executed)

    def test_a_time_limit_is_unknown_and_the_session_goes_on(self) -> None:
        client = self.load("InitOrPigeons")
        client.set_solver_timeout(1)
        self.assertIsInstance(client.assume_transition(PIGEONS), rpc.TransitionUnknown)
        client.set_solver_timeout(0)
        client.rollback(self.parts["snapshot_id"])
        self.take(client, 0, UP)


class Guards(Exploring):
    def send(self, body: bytes, to: Server | None = None, **headers: str) -> http.client.HTTPConnection:
        connection = self.enterContext(closing(http.client.HTTPConnection("127.0.0.1", (to or self.server).port)))
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST", "/rpc", body, {"Content-Type": "application/json", **headers})
        return connection

    def error(self, body: bytes, **headers: str) -> Any:
        return json.load(self.send(body, None, **headers).getresponse())["error"]

    def request(self, method: str, **params: object) -> bytes:
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()

    def assert_closed(self, client: rpc.JsonRpcClient) -> None:
        with self.assertRaises(rpc.JsonRpcError) as caught:
            client.rollback(0)
        self.assertEqual(caught.exception.code, -32404)

    def test_a_web_page_is_refused(self) -> None:
        def status(**headers: str) -> int:
            return self.send(self.request("health"), None, **headers).getresponse().status

        self.assertEqual(status(), 200)
        self.assertEqual(status(Origin="http://page.invalid"), 403)
        self.assertEqual(status(Host=f"page.invalid:{self.server.port}"), 403)
        self.assertEqual(status(Content_Type="text/plain"), 415)

    def test_a_spec_cannot_import_from_the_disk(self) -> None:
        root = base64.b64encode(Path("Walk.tla").read_bytes()).decode()
        self.assertIn("Limits", self.error(self.request("loadSpec", sources=[root]))["message"])
        wait_until(lambda: not self.server.workers())

    def test_size_and_nesting_have_limits(self) -> None:
        large = gzip.compress(b" " * (128 << 20) + self.request("health"), 1)
        self.assertIn("at most 128 MiB", self.error(large, Content_Encoding="gzip")["message"])
        deep = self.request("loadSpec", sources="here").replace(b'"here"', b"[" * 100_000 + b"]" * 100_000)
        self.assertIn("recursion limit", self.error(deep)["message"])
        self.assertEqual(self.error(b"{")["code"], -32700)
        self.assertEqual(self.error(self.request("nextState"))["code"], -32601)

    def test_open_explorations_have_a_limit(self) -> None:
        clients = [self.load() for _ in range(64)]
        self.assertIn("limit of 64 explorations", self.error(self.request("loadSpec"))["message"])
        clients[0].dispose_spec()
        self.assert_closed(clients[0])
        self.load()

    def test_an_idle_exploration_is_closed(self) -> None:
        with server("--idle-timeout=1") as impatient:
            client = self.load(port=impatient.port)
            wait_until(lambda: not impatient.workers())
            self.assert_closed(client)

    def test_an_endless_request_blocks_nobody_and_ends_with_its_connection(self) -> None:
        client = self.load("InitOrPigeons")
        endless = self.send(self.request("assumeTransition", sessionId=client.session_id, transitionId=PIGEONS))
        self.take(self.load(), 0, UP)
        endless.close()
        client.rollback(0)
        self.take(client, 0, UP)

    def test_a_worker_that_dies_takes_only_its_session(self) -> None:
        doomed = self.load()
        [worker] = self.server.workers()
        other = self.load()
        os.kill(worker, signal.SIGKILL)
        self.assertRaises(rpc.JsonRpcError, doomed.rollback, 0)
        self.take(other, 0, UP)

    def test_workers_end_with_the_server(self) -> None:
        with server() as own:
            self.load(port=own.port)
            [worker] = own.workers()
        wait_until(lambda: kilobytes(worker) == 0)

    def test_memory_is_flat_over_ten_thousand_requests(self) -> None:
        client = self.load()
        start = self.take(client, 0)
        session = {"sessionId": client.session_id}
        calls = [
            self.request("assumeTransition", **session, transitionId=UP),
            self.request("nextStep", **session),
            self.request("checkInvariant", **session, invariantId=0),
            self.request("query", **session, kinds=["TRACE"]),
            self.request("rollback", **session, snapshotId=start),
        ]
        connection = self.send(self.request("health"))
        connection.getresponse().read()

        def memory_after(requests: int) -> int:
            for call in calls * (requests // len(calls)):
                connection.request("POST", "/rpc", call, {"Content-Type": "application/json"})
                self.assertIn("result", json.load(connection.getresponse()))
            return sum(map(kilobytes, [self.server.pid, *self.server.workers()]))

        warm = memory_after(2000)
        self.assertLess(memory_after(10_000) - warm, 4096)
