// Items from a universe of N are taken from a pool, and then either returned or retired.
module sets {
  const N: int
  pure val ITEMS = 1.to(N)

  var taken: Set[int]
  var retired: Set[int]

  action init = all { taken' = Set(), retired' = Set() }

  action take(x) = all {
    not(taken.union(retired).contains(x)),
    taken' = taken.union(Set(x)),
    retired' = retired,
  }
  action giveBack(x) = all { taken.contains(x), taken' = taken.exclude(Set(x)), retired' = retired }
  action retire(x) = all {
    taken.contains(x),
    taken' = taken.exclude(Set(x)),
    retired' = retired.union(Set(x)),
  }

  action step = {
    nondet x = ITEMS.oneOf()
    any { take(x), giveBack(x), retire(x) }
  }

  val safe = taken.intersect(retired) == Set()
  val goal = retired.size() == 2
}

module n8 { import sets(N = 8).* }
module n64 { import sets(N = 64).* }
module n512 { import sets(N = 512).* }
