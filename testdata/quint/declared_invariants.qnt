// check => violation 3
// check --max-steps=2 => ok bounded
// check --invariant=natural => ok
// check --max-steps=0 => ok bounded
// check --unbounded => violation 3
module declared_invariants {
  var n: int
  action init = n' = 0
  action step = n' = n + 1

  invariant natural = n >= 0
  invariant small = n < 3
  observation two = n == 2
}
