module stack {
  type Operation = Start | Push({ item: int }) | Pop

  var items: List[int]
  // A test has no choice of actions to name its steps by, so the driver reads them from here.
  var last: Operation

  action init = all { items' = [], last' = Start }
  action push(item) = all { items.length() < 3, items' = items.append(item), last' = Push({ item: item }) }
  action pop = all { items.length() > 0, items' = items.slice(0, items.length() - 1), last' = Pop }

  action step = {
    nondet item = 1.to(9).oneOf()
    any { push(item), pop }
  }

  run lastInFirstOutTest = init.then(push(1)).then(push(2)).then(pop).expect(items == [1])
}
