// check --init start --invariant described => ok
// check --init start --invariant notTheCorner => violation 0
// check --init timed --invariant described => error 0
module record_by_fields {
  var lock: { owner: str, held: bool, lease: { since: int, until: int } }

  val timed = lock.lease.since.in(1.to(3)) and lock.lease.until == 5
  val start = timed and lock.owner.in(Set("a", "b")) and (lock.held implies lock.owner == "b")
  action step = lock' = lock

  val described = start
  val notTheCorner = lock != { owner: "b", held: true, lease: { since: 3, until: 5 } }
}
