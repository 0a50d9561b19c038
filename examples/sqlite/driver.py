"""Follows one trace of sqlite.qnt on a real libsqlite3. The argument names the library, if not the system's."""

import ctypes
import json
import sys
from collections.abc import Callable
from ctypes import byref, c_int64, c_void_p

RESULTS = {0: "OK", 1: "ERROR", 5: "BUSY", 100: "ROW", 101: "DONE"}
TRANSACTIONS = ["NONE", "READ", "WRITE"]
FREE_ON_CLOSE, RESIZEABLE = 1, 2

sqlite = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libsqlite3.so.0")
for returns_pointer in (sqlite.sqlite3_backup_init, sqlite.sqlite3_serialize, sqlite.sqlite3_malloc64):
    returns_pointer.restype = c_void_p


class Connection:
    """One method or statement for each action of the model. Each returns SQLite's result code."""

    def __init__(self) -> None:
        self.db, self.scratch, self.statement, self.backup = c_void_p(), c_void_p(), c_void_p(), c_void_p()
        self.image = b""
        self.actions: dict[str, Callable[[], int]] = {
            "init": lambda: sqlite.sqlite3_open(b":memory:", byref(self.scratch)),
            "open": self.open,
            "close": self.close,
            "prepare": lambda: sqlite.sqlite3_prepare_v2(self.db, b"SELECT x FROM t", -1, byref(self.statement), None),
            "stepStatement": lambda: sqlite.sqlite3_step(self.statement),
            "reset": lambda: sqlite.sqlite3_reset(self.statement),
            "finalize": self.finalize,
            "begin": lambda: self.execute(b"BEGIN"),
            "commit": lambda: self.execute(b"COMMIT"),
            "rollback": lambda: self.execute(b"ROLLBACK"),
            "insert": lambda: self.execute(b"INSERT INTO t VALUES (2)"),
            "backupInit": self.start_backup,
            "backupStep": lambda: sqlite.sqlite3_backup_step(self.backup, -1),
            "backupFinish": lambda: sqlite.sqlite3_backup_finish(self.backup),
            "serialize": self.serialize,
            "deserialize": self.deserialize,
        }

    def execute(self, sql: bytes) -> int:
        return int(sqlite.sqlite3_exec(self.db, sql, None, None, None))

    def open(self) -> int:
        code = sqlite.sqlite3_open(b":memory:", byref(self.db))
        return int(code or self.execute(b"CREATE TABLE t(x); INSERT INTO t VALUES (1)"))

    def close(self) -> int:
        code = int(sqlite.sqlite3_close(self.db))
        if code == 0:
            self.db = c_void_p()
        return code

    def finalize(self) -> int:
        statement, self.statement = self.statement, c_void_p()
        return int(sqlite.sqlite3_finalize(statement))

    def start_backup(self) -> int:
        self.backup = c_void_p(sqlite.sqlite3_backup_init(self.scratch, b"main", self.db, b"main"))
        return 0 if self.backup else int(sqlite.sqlite3_errcode(self.scratch))

    def serialize(self) -> int:
        size = c_int64()
        data = c_void_p(sqlite.sqlite3_serialize(self.db, b"main", byref(size), 0))
        if not data:
            return 1
        self.image = ctypes.string_at(data, size.value)
        sqlite.sqlite3_free(data)
        return 0

    def deserialize(self) -> int:
        size = c_int64(len(self.image))
        data = c_void_p(sqlite.sqlite3_malloc64(size))
        ctypes.memmove(data, self.image, size.value)
        return int(sqlite.sqlite3_deserialize(self.db, b"main", data, size, size, FREE_ON_CLOSE | RESIZEABLE))

    def observe(self, code: int) -> dict[str, str | bool]:
        state: dict[str, str | bool] = {"result": RESULTS.get(code, str(code)), "isOpen": bool(self.db)}
        if self.db:
            state["autocommit"] = bool(sqlite.sqlite3_get_autocommit(self.db))
            state["transaction"] = TRANSACTIONS[sqlite.sqlite3_txn_state(self.db, b"main")]
            state["onRow"] = bool(sqlite.sqlite3_stmt_busy(self.statement))
        return state


connection = Connection()
for line in sys.stdin:
    code = connection.actions[json.loads(line)["action"]]()
    print(json.dumps(connection.observe(code)), flush=True)
