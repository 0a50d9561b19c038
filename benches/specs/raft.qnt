// Raft's elections and log replication among N servers. An entry is the term in which it was made. A request and its
// reply are one step, and a leader sends its whole log.
module raft {
  const N: int
  pure val SERVERS = 1.to(N)
  pure val LAST_TERM = 3
  pure val LONGEST_LOG = 2

  var term: int -> int
  var votedFor: int -> int
  var votes: int -> Set[int]
  var log: int -> List[int]
  var committed: List[int]

  pure def isMajority(servers) = 2 * servers.size() > N
  pure def lastTerm(entries) = if (entries == []) 0 else entries[entries.length() - 1]
  pure def isAsRecent(a, b) = lastTerm(a) > lastTerm(b) or (lastTerm(a) == lastTerm(b) and a.length() >= b.length())
  pure def startsWith(entries, start) = start.length() <= entries.length() and entries.slice(0, start.length()) == start

  def leads(server) = isMajority(votes.get(server))

  action init = all {
    term' = SERVERS.mapBy(_ => 0),
    votedFor' = SERVERS.mapBy(_ => 0),
    votes' = SERVERS.mapBy(_ => Set()),
    log' = SERVERS.mapBy(_ => []),
    committed' = [],
  }

  action stand(server) = all {
    term.get(server) < LAST_TERM,
    term' = term.setBy(server, t => t + 1),
    votedFor' = votedFor.set(server, server),
    votes' = votes.set(server, Set(server)),
    log' = log, committed' = committed,
  }

  action vote(voter, candidate) = all {
    votedFor.get(candidate) == candidate,
    term.get(voter) < term.get(candidate),
    log.get(candidate).isAsRecent(log.get(voter)),
    term' = term.set(voter, term.get(candidate)),
    votedFor' = votedFor.set(voter, candidate),
    votes' = votes.set(voter, Set()).setBy(candidate, voters => voters.union(Set(voter))),
    log' = log, committed' = committed,
  }

  action addEntry(leader) = all {
    leads(leader),
    log.get(leader).length() < LONGEST_LOG,
    log' = log.setBy(leader, entries => entries.append(term.get(leader))),
    term' = term, votedFor' = votedFor, votes' = votes, committed' = committed,
  }

  action replicate(leader, follower) = all {
    leads(leader),
    follower != leader,
    term.get(follower) <= term.get(leader),
    term' = term.set(follower, term.get(leader)),
    votedFor' = votedFor.set(follower, leader),
    votes' = votes.set(follower, Set()),
    log' = log.set(follower, log.get(leader)),
    committed' = committed,
  }

  action commit(leader) = all {
    leads(leader),
    lastTerm(log.get(leader)) == term.get(leader),
    isMajority(SERVERS.filter(server => term.get(server) == term.get(leader) and log.get(server) == log.get(leader))),
    committed' = log.get(leader),
    term' = term, votedFor' = votedFor, votes' = votes, log' = log,
  }

  action step = {
    nondet server = SERVERS.oneOf()
    nondet other = SERVERS.oneOf()
    any { stand(server), vote(other, server), addEntry(server), replicate(server, other), commit(server) }
  }

  val oneLeaderPerTerm = tuples(SERVERS, SERVERS).forall(((a, b)) =>
    (leads(a) and leads(b) and term.get(a) == term.get(b)) implies a == b)
  val leadersHaveCommitted = SERVERS.forall(server =>
    (leads(server) and term.get(server) >= lastTerm(committed)) implies log.get(server).startsWith(committed))

  val safe = oneLeaderPerTerm and leadersHaveCommitted
  val goal = committed != []
}

module n2 { import raft(N = 2).* }
module n3 { import raft(N = 3).* }
module n4 { import raft(N = 4).* }
