// A bank that approves a withdrawal when it is requested, and pays it later without looking again.
module bank {
  pure val CUSTOMERS = Set("alice", "bob")
  pure val CHANNELS = Set("atm", "web")

  var balance: str -> int
  var approved: Set[{ who: str, via: str, amount: int }]

  action init = all {
    balance' = CUSTOMERS.mapBy(_ => 100),
    approved' = Set(),
  }

  action request = {
    nondet who = CUSTOMERS.oneOf()
    nondet via = CHANNELS.oneOf()
    nondet amount = Set(20, 60).oneOf()
    all {
      amount <= balance.get(who),
      approved' = approved.union(Set({ who: who, via: via, amount: amount })),
      balance' = balance,
    }
  }

  action pay = {
    nondet payment = approved.oneOf()
    all {
      balance' = balance.setBy(payment.who, old => old - payment.amount),
      approved' = approved.exclude(Set(payment)),
    }
  }

  action step = any { request, pay }

  val noOverdraft = CUSTOMERS.forall(who => balance.get(who) >= 0)
}
