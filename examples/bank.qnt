// A bank that approves a card payment and settles it later, but lets the money be withdrawn in between.
module bank {
  pure val CUSTOMERS = Set("alice", "bob")

  var balance: str -> int
  var held: str -> int

  action init = all {
    balance' = Map("alice" -> 100, "bob" -> 200),
    held' = CUSTOMERS.mapBy(_ => 0),
  }

  action approve(who, amount) = all {
    held.get(who) + amount <= balance.get(who),
    held' = held.setBy(who, old => old + amount),
    balance' = balance,
  }

  action withdraw(who, amount) = all {
    amount <= balance.get(who),
    balance' = balance.setBy(who, old => old - amount),
    held' = held,
  }

  action settle(who, amount) = all {
    amount <= held.get(who),
    balance' = balance.setBy(who, old => old - amount),
    held' = held.setBy(who, old => old - amount),
  }

  action step = {
    nondet who = CUSTOMERS.oneOf()
    nondet amount = Set(20, 60).oneOf()
    any { approve(who, amount), withdraw(who, amount), settle(who, amount) }
  }

  val noOverdraft = CUSTOMERS.forall(who => balance.get(who) >= 0)
}
