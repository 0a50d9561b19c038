// check --invariant=lastIsGreatest --max-steps=3 => ok
// check --invariant=firstIsGreatest => violation 2
// check --invariant=totalIsSmall => violation 3
// Folds over a set follow the canonical order, not the order of insertion.
module symbolic_members {
  var bids: Set[int]
  action init = bids' = Set()
  action step = {
    nondet bid = 1.to(3).oneOf()
    bids' = bids.union(Set(bid * 1000))
  }

  val greatest = bids.fold(0, (most, bid) => if (bid > most) bid else most)
  val lastIsGreatest = bids.fold(0, (_, bid) => bid) == greatest
  val firstIsGreatest = bids.fold(0, (first, bid) => if (first == 0) bid else first) == greatest
  val totalIsSmall = bids.fold(0, (sum, bid) => sum + bid) <= 5000
}
