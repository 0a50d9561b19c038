// Traces for the tests of the HTML page.
module long {
  var n: int
  var table: int -> { hits: int, tags: Set[int] }

  action init = all { n' = 0, table' = 0.to(299).mapBy(_ => { hits: 0, tags: Set() }) }
  action step = all {
    n' = n + 1,
    table' = table.setBy(n % 300, row => { hits: row.hits + 1, tags: Set(n) }),
  }
  val inv = n < 1000
}

module markup {
  pure val TEXT = "</script><img src=x onerror=alert(1)><!-- data --> &lt; é"
  var note: str -> str

  action init = note' = Map(TEXT -> "")
  action step = {
    nondet text = Set(TEXT).oneOf()
    note' = note.set(TEXT, text)
  }
  val inv = note.get(TEXT) != "</script><img src=x onerror=alert(1)><!-- data --> &lt; é"
}
