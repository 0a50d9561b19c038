// check --invariant=rowHoldsLock --max-steps=6 => ok
//
// What sqlite3.h and the page on transactions promise about one connection to an in-memory database. It has one table,
// one SELECT over that table, and one backup into a scratch database. Each action is one call. A guard leaves out calls
// that are misuse, or whose result the documentation leaves open.
module sqlite {
  type Statement = Unprepared | Ready | OnRow(int)

  pure val FIRST_ROWS = 1
  pure val MOST_ROWS = 2

  // What the driver reads back after each call.
  var result: str
  var isOpen: bool
  var autocommit: bool
  var transaction: str
  var onRow: bool

  // What only the model knows. `image` is the number of rows in the last serialized copy, or 0 if there is none.
  var hidden: { rows: int, rowsAtBegin: int, statement: Statement, backingUp: bool, image: int }

  action returns(code, open, auto, lock, rest) = all {
    result' = code,
    isOpen' = open,
    autocommit' = auto,
    transaction' = lock,
    onRow' = (rest.statement != Unprepared and rest.statement != Ready),
    hidden' = rest,
  }

  action changes(code, rest) = all { isOpen, returns(code, true, autocommit, transaction, rest) }
  action fails(code) = changes(code, hidden)

  action init = returns("OK", false, true, "NONE",
    { rows: 0, rowsAtBegin: 0, statement: Unprepared, backingUp: false, image: 0 })

  action open = all { not(isOpen), returns("OK", true, true, "NONE", { ...hidden, rows: FIRST_ROWS }) }

  // A statement or a backup that is not finished keeps the connection open. A transaction is rolled back.
  action close =
    if (hidden.statement != Unprepared or hidden.backingUp) fails("BUSY")
    else all { isOpen, returns("OK", false, true, "NONE", hidden) }

  action prepare = all { hidden.statement == Unprepared, changes("OK", { ...hidden, statement: Ready }) }

  // A statement holds a read transaction while it is on a row. After BEGIN, that lasts until COMMIT or ROLLBACK.
  val lockWhileReading = if (transaction == "WRITE") "WRITE" else "READ"
  val lockAfterReading = if (autocommit) "NONE" else transaction

  action readRow(row) =
    if (row <= hidden.rows) returns("ROW", true, autocommit, lockWhileReading, { ...hidden, statement: OnRow(row) })
    else returns("DONE", true, autocommit, lockAfterReading, { ...hidden, statement: Ready })

  action stepStatement = all {
    hidden.statement != Unprepared,
    match hidden.statement {
      | OnRow(row) => readRow(row + 1)
      | _ => readRow(1)
    },
  }

  action stop(statement) = all {
    hidden.statement != Unprepared,
    returns("OK", true, autocommit, lockAfterReading, { ...hidden, statement: statement }),
  }
  action reset = stop(Ready)
  action finalize = stop(Unprepared)

  // Transactions do not nest, and BEGIN takes no lock until the first access.
  action begin =
    if (autocommit) all { isOpen, returns("OK", true, false, transaction, { ...hidden, rowsAtBegin: hidden.rows }) }
    else fails("ERROR")

  // A pending read outlives the transaction.
  action finish(rows) =
    if (autocommit) fails("ERROR")
    else returns("OK", true, true, if (onRow) "READ" else "NONE", { ...hidden, rows: rows })
  action commit = finish(hidden.rows)
  action rollback = all { not(onRow), finish(hidden.rowsAtBegin) }

  // Whether a running SELECT sees a new row is undefined.
  action insert = all {
    isOpen and not(onRow) and hidden.rows < MOST_ROWS,
    returns("OK", true, autocommit, if (autocommit) "NONE" else "WRITE", { ...hidden, rows: hidden.rows + 1 }),
  }

  action backupInit = all { not(hidden.backingUp), changes("OK", { ...hidden, backingUp: true }) }
  action backupStep = all { hidden.backingUp and transaction != "WRITE", changes("DONE", hidden) }
  action backupFinish = all { hidden.backingUp, changes("OK", { ...hidden, backingUp: false }) }

  action serialize = all { autocommit, changes("OK", { ...hidden, image: hidden.rows }) }

  // The promise under test: a database that is being read or backed up cannot be replaced.
  action deserialize = all {
    hidden.image > 0,
    if (onRow) fails("BUSY")
    else if (transaction != "NONE") fails("BUSY")
    else if (hidden.backingUp) fails("BUSY")
    else changes("OK", { ...hidden, rows: hidden.image, rowsAtBegin: hidden.image }),
  }

  action step = any {
    open, close, prepare, stepStatement, reset, finalize, begin, commit, rollback, insert,
    backupInit, backupStep, backupFinish, serialize, deserialize,
  }

  val rowHoldsLock = onRow implies transaction != "NONE"
}
