// check --invariant=consistent --max-steps=12 => ok
// check --invariant=consistent --step=hastyStep => violation 4
// check --invariant=notAllCommitted => violation 7
module two_phase_commit {
  type Phase = Working | Prepared | Committed | Aborted
  pure val NODES = Set("a", "b", "c")

  var phase: str -> Phase
  var decision: Phase

  action init = all { phase' = NODES.mapBy(_ => Working), decision' = Working }

  action vote(node, how) = all { phase.get(node) == Working, phase' = phase.set(node, how), decision' = decision }
  action decide(how) = all { decision == Working, decision' = how, phase' = phase }
  action learn(node) = all { decision != Working, phase' = phase.set(node, decision), decision' = decision }

  action step = {
    nondet node = NODES.oneOf()
    any {
      vote(node, Prepared),
      vote(node, Aborted),
      learn(node),
      decide(Aborted),
      all { NODES.forall(n => phase.get(n) == Prepared), decide(Committed) },
    }
  }

  action hastyStep = any { step, all { NODES.exists(n => phase.get(n) == Prepared), decide(Committed) } }

  val consistent = not(NODES.exists(n => phase.get(n) == Committed) and NODES.exists(n => phase.get(n) == Aborted))
  val notAllCommitted = NODES.exists(n => phase.get(n) != Committed)
}
