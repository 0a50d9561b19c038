// check --invariant=inv --max-steps=6 => violation 2
module oneof_empty_disables {
  var inbox: Set[int]
  var routes: int -> int
  var turns: int
  action init = all { inbox' = Set(), routes' = Map(), turns' = 0 }
  action deliver = {
    nondet m = inbox.oneOf()
    all { inbox' = inbox.exclude(Set(m)), routes' = routes, turns' = 100 }
  }
  action replan = {
    nondet r = inbox.setOfMaps(Set(7, 8)).oneOf()
    all { inbox' = inbox, routes' = r, turns' = turns + 1 }
  }
  action step = any { deliver, replan }
  val inv = turns < 2
}
