// Chang and Roberts' election on a ring of N nodes, over a network that reorders and repeats messages.
module messages {
  const N: int
  pure val NODES = 1.to(N)

  var network: Set[{ dest: int, candidate: int }]
  var leaders: Set[int]

  action init = all { network' = Set(), leaders' = Set() }

  action pass(node, candidate) = all {
    network' = network.union(Set({ dest: node % N + 1, candidate: candidate })),
    leaders' = leaders,
  }
  action stand = {
    nondet node = NODES.oneOf()
    pass(node, node)
  }
  action deliver = all {
    network != Set(),
    nondet message = network.oneOf()
    any {
      all { message.candidate > message.dest, pass(message.dest, message.candidate) },
      all { message.candidate == message.dest, leaders' = leaders.union(Set(message.dest)), network' = network },
    },
  }

  action step = any { stand, deliver }

  val safe = leaders.subseteq(Set(N))
  val goal = leaders != Set()
}

module n3 { import messages(N = 3).* }
module n6 { import messages(N = 6).* }
module n9 { import messages(N = 9).* }
