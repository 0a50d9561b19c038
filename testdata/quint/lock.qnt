// check --invariant=exclusive => ok
// Two processes share a lock. `exclusive` holds, but is not inductive without `holderHasLock`.
module lock {
  pure val PROCESSES = Set(1, 2)

  var owner: int
  var inside: int -> bool

  action init = all { owner' = 0, inside' = PROCESSES.mapBy(_ => false) }
  action enter(p) = all { owner == 0, owner' = p, inside' = inside.set(p, true) }
  action leave(p) = all { inside.get(p), owner' = 0, inside' = inside.set(p, false) }
  action step = {
    nondet p = PROCESSES.oneOf()
    any { enter(p), leave(p) }
  }

  val typeOK = owner.in(0.to(2)) and inside.in(PROCESSES.setOfMaps(Bool))
  val exclusive = not(inside.get(1) and inside.get(2))
  val holderHasLock = PROCESSES.forall(p => inside.get(p) implies owner == p)
  val inductive = typeOK and holderHasLock
}
