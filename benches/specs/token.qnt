// A token with N accounts and 256-bit amounts. Only minting checks for overflow, which is enough.
module token {
  const N: int
  pure val ACCOUNTS = 1.to(N)
  pure val MAX = 2^256 - 1

  var balance: int -> int
  var supply: int

  action init = all { balance' = ACCOUNTS.mapBy(_ => 0), supply' = 0 }

  pure def credit(balances, account, amount) = balances.setBy(account, held => held + amount)

  action mint(account, amount) = all {
    supply + amount <= MAX,
    balance' = balance.credit(account, amount),
    supply' = supply + amount,
  }
  action transfer(payer, payee, amount) = all {
    balance.get(payer) >= amount,
    balance' = balance.credit(payer, -amount).credit(payee, amount),
    supply' = supply,
  }

  action step = {
    nondet payer = ACCOUNTS.oneOf()
    nondet payee = ACCOUNTS.oneOf()
    nondet amount = 0.to(MAX).oneOf()
    any { mint(payee, amount), transfer(payer, payee, amount) }
  }

  val safe = and {
    ACCOUNTS.forall(account => 0 <= balance.get(account) and balance.get(account) <= MAX),
    ACCOUNTS.fold(0, (sum, account) => sum + balance.get(account)) == supply,
  }
  val goal = balance.get(1) == MAX - 1 and balance.get(N) == 1
}

module n2 { import token(N = 2).* }
module n3 { import token(N = 3).* }
module n5 { import token(N = 5).* }
