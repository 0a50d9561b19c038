// A table of N reader-writer locks: a count of readers and a flag for a writer.
module maps {
  const N: int
  pure val KEYS = 1.to(N)

  var readers: int -> int
  var written: int -> bool

  action init = all { readers' = KEYS.mapBy(_ => 0), written' = KEYS.mapBy(_ => false) }

  action count(key, change) = all { readers' = readers.setBy(key, n => n + change), written' = written }
  action flag(key, isSet) = all { written' = written.set(key, isSet), readers' = readers }

  action step = {
    nondet key = KEYS.oneOf()
    any {
      all { not(written.get(key)), count(key, 1) },
      all { readers.get(key) > 0, count(key, -1) },
      all { readers.get(key) == 0, not(written.get(key)), flag(key, true) },
      all { written.get(key), flag(key, false) },
    }
  }

  val safe = KEYS.forall(key => readers.get(key) >= 0 and (written.get(key) implies readers.get(key) == 0))
  val goal = readers.get(1) == 2 and written.get(N)
}

module n4 { import maps(N = 4).* }
module n12 { import maps(N = 12).* }
module n32 { import maps(N = 32).* }
