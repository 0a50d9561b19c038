// Single-decree Paxos with N acceptors, two ballots and two values. Ballot 0 and value 0 stand for none.
module paxos {
  const N: int
  pure val ACCEPTORS = 1.to(N)
  pure val BALLOTS = Set(1, 2)
  pure val VALUES = Set(1, 2)

  type Proposal = { ballot: int, value: int }

  var promised: int -> int
  var lastVote: int -> Proposal
  var promises: Set[{ acceptor: int, ballot: int, last: Proposal }]
  var proposals: Set[Proposal]
  var votes: Set[{ acceptor: int, proposal: Proposal }]

  pure def isMajority(isIn) = 2 * ACCEPTORS.filter(acceptor => isIn(acceptor)).size() > N

  action init = all {
    promised' = ACCEPTORS.mapBy(_ => 0),
    lastVote' = ACCEPTORS.mapBy(_ => { ballot: 0, value: 0 }),
    promises' = Set(),
    proposals' = Set(),
    votes' = Set(),
  }

  action promise(acceptor, ballot) = all {
    ballot > promised.get(acceptor),
    promised' = promised.set(acceptor, ballot),
    promises' = promises.union(Set({ acceptor: acceptor, ballot: ballot, last: lastVote.get(acceptor) })),
    lastVote' = lastVote, proposals' = proposals, votes' = votes,
  }

  action propose(proposal: Proposal): bool = {
    val heard = promises.filter(p => p.ballot == proposal.ballot)
    all {
      proposals.forall(other => other.ballot != proposal.ballot),
      isMajority(acceptor => heard.exists(p => p.acceptor == acceptor)),
      heard.exists(latest => and {
        heard.forall(p => p.last.ballot <= latest.last.ballot),
        latest.last.ballot == 0 or latest.last.value == proposal.value,
      }),
      proposals' = proposals.union(Set(proposal)),
      promised' = promised, lastVote' = lastVote, promises' = promises, votes' = votes,
    }
  }

  action vote(acceptor: int, proposal: Proposal): bool = all {
    proposals.contains(proposal),
    proposal.ballot >= promised.get(acceptor),
    promised' = promised.set(acceptor, proposal.ballot),
    lastVote' = lastVote.set(acceptor, proposal),
    votes' = votes.union(Set({ acceptor: acceptor, proposal: proposal })),
    promises' = promises, proposals' = proposals,
  }

  action step = {
    nondet acceptor = ACCEPTORS.oneOf()
    nondet ballot = BALLOTS.oneOf()
    nondet value = VALUES.oneOf()
    val proposal = { ballot: ballot, value: value }
    any { promise(acceptor, ballot), propose(proposal), vote(acceptor, proposal) }
  }

  def isChosen(value) = BALLOTS.exists(ballot =>
    isMajority(acceptor => votes.contains({ acceptor: acceptor, proposal: { ballot: ballot, value: value } })))

  val safe = not(VALUES.forall(value => isChosen(value)))
  val goal = isChosen(2)
}

module n2 { import paxos(N = 2).* }
module n3 { import paxos(N = 3).* }
module n4 { import paxos(N = 4).* }
