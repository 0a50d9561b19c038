// check --temporal='always(next(n) > n)' => violation 2
// check --temporal='always(step.orKeep(n))' => ok
// check --temporal='eventually(always(n == 3))' => ok
// check --temporal='eventually(not(enabled(step)))' => ok
// check --temporal='next(n) == 1 implies always(n != 2)' => violation 2
// check --temporal='1.to(2).forall(k => (n == k).leadsTo(n == k + 1))' => violation 2
// check --temporal='eventually(n == 1) iff eventually(n == 2)' => violation 2
module stuck {
  var n: int
  action init = n' = 0
  action step = {
    nondet rise = 1.to(2).oneOf()
    all { n + rise <= 3, n' = n + rise }
  }
}
