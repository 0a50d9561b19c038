module stack {
  type Operation = Start | Push({ number: int }) | Pop

  var items: List[int]
  // A test has no choice of actions to name its steps by, so the driver reads them from here.
  var last: Operation

  action init = all { items' = [], last' = Start }
  action push(number) = all { items.length() < 3, items' = items.append(number), last' = Push({ number: number }) }
  action pop = all { items.length() > 0, items' = items.slice(0, items.length() - 1), last' = Pop }

  action step = {
    nondet number = 1.to(9).oneOf()
    any { push(number), pop }
  }

  run lastInFirstOutTest = init.then(push(1)).then(push(2)).then(pop).expect(items == [1])
}
