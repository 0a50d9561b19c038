// check --invariant byDeclaration => ok
// check --invariant byLastField => ok
// check --invariant thenByEarlierFields => ok
// check --invariant neverCommitsLast => violation 1
module order_of_values {
  type Phase = Propose | Vote(int) | Commit
  var phases: Set[Phase]
  var a: int
  var b: int

  pure def listOf(s) = s.fold([], (list, member) => list.append(member))
  pure def newest(s) = s.fold(Propose, (_, member) => member)

  action init = { nondet i = 0.to(40).oneOf() all { phases' = Set(Vote(i), Propose), a' = i, b' = 40 - i } }
  action step = all { phases' = phases.union(Set(Commit)), a' = a, b' = b }

  val byDeclaration = listOf(phases) == [Propose, Vote(a), Commit].slice(0, phases.size())
  val byLastField = listOf(Set({ x: a, y: b }, { x: b, y: a }))[0].y <= 20
  val thenByEarlierFields = listOf(Set({ x: 0, y: a + 1 }, { x: 1, y: a }, { x: 0, y: a }))[1] == { x: 1, y: a }
  val neverCommitsLast = newest(phases) != Commit
}
