// check --invariant=inv --max-steps=6 => violation 3
module fold_over_powerset {
  var members: Set[str]
  action init = members' = Set()
  action step = {
    nondet m = Set("a", "b", "c").oneOf()
    members' = members.union(Set(m))
  }
  val inv = members.powerset().fold(0, (seats, group) => seats + group.size()) != 12
}
