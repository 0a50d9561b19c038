// check --deadlock --init="n' = 0" --step=stuckOrUndefined --invariant="n != 3" => violation 1
// check --deadlock --step=stuckOrUndefined => error 1
// check --deadlock --step=stuckFirst => deadlock 1
// check --step=stuckFirst => error 2
// check --step=stuckFirst --max-steps=2 => ok bounded
// check --step=stuckFirst --max-steps=3 => error 2
// check --step=stuckFirst --max-steps=1 => ok bounded
// check --deadlock --step=stuckFirst --max-steps=1 => deadlock 1
// check --init=partlyUndefined --step=stuckFirst --invariant="n != 6" => violation 0
// check --init=partlyUndefined --step=stuckFirst => error 0
// The shortest finding wins. At equal length a violation comes first, then an error, then a deadlock.
module order_of_findings {
  var n: int

  action init = n' = 0
  action partlyUndefined = { nondet d = Set(0, 1).oneOf()  n' = 6 / d }

  action stuckOrUndefined = any {
    { nondet goal = Set(1, 2, 3).oneOf()  all { n == 0, n' = goal } },
    all { n == 2, n' = 1 / (n - 2) },
  }

  action stuckFirst = any {
    { nondet goal = Set(1, 2).oneOf()  all { n == 0, n' = goal } },
    all { n == 2, n' = 3 },
    all { n == 3, n' = 1 / (n - 3) },
  }
}
