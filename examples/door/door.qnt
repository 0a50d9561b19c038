// check --invariant=safe => ok
// A door that jams at the second wrong code. Its alarm was meant to go off at the third.
module door {
  var state: str
  var misses: int

  action init = all { state' = "locked", misses' = 0 }

  action enter(code) = all {
    state == "locked",
    if (code == 1234) all { state' = "open", misses' = 0 }
    else all { state' = if (misses == 1) "jammed" else "locked", misses' = misses + 1 },
  }

  action lock = all { state == "open", state' = "locked", misses' = misses }
  action alarm = all { misses >= 3, state' = "alarm", misses' = misses }

  action step = any {
    nondet code = 0.to(9999).oneOf()
    enter(code),
    lock,
    alarm,
  }

  val safe = state == "alarm" implies misses > 0
}
