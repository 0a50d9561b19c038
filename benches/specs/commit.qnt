// Two-phase commit among N participants, with messages that are never withdrawn.
module commit {
  const N: int
  pure val NODES = 1.to(N)

  type Phase = Working | Prepared | Committed | Aborted
  type Message = Vote(int) | Decision(Phase)

  var phase: int -> Phase
  var coordinator: { decided: bool, votes: Set[int] }
  var network: Set[Message]

  action init = all {
    phase' = NODES.mapBy(_ => Working),
    coordinator' = { decided: false, votes: Set() },
    network' = Set(),
  }

  action enter(node, newPhase, messages) = all {
    phase' = phase.set(node, newPhase),
    network' = network.union(messages),
    coordinator' = coordinator,
  }
  action countVote(node) = all {
    network.contains(Vote(node)),
    coordinator' = { ...coordinator, votes: coordinator.votes.union(Set(node)) },
    phase' = phase,
    network' = network,
  }
  action decide(outcome) = all {
    not(coordinator.decided),
    coordinator' = { ...coordinator, decided: true },
    network' = network.union(Set(Decision(outcome))),
    phase' = phase,
  }
  action learn(node, outcome) = all { network.contains(Decision(outcome)), enter(node, outcome, Set()) }

  action step = {
    nondet node = NODES.oneOf()
    any {
      all { phase.get(node) == Working, enter(node, Prepared, Set(Vote(node))) },
      all { phase.get(node) == Working, enter(node, Aborted, Set()) },
      countVote(node),
      all { coordinator.votes == NODES, decide(Committed) },
      decide(Aborted),
      learn(node, Committed),
      learn(node, Aborted),
    }
  }

  def someIs(wanted) = NODES.exists(node => phase.get(node) == wanted)

  val safe = not(someIs(Committed) and someIs(Aborted))
  val goal = someIs(Committed)
}

module n2 { import commit(N = 2).* }
module n4 { import commit(N = 4).* }
module n6 { import commit(N = 6).* }
