//! `Vec` against stack.qnt. quint-connect runs whatever is called `quint` on the PATH.
#![cfg(test)]

use quint_connect::{Config, Driver, Result, State, Step, quint_run, quint_test, switch};
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
struct Items(Vec<i64>);

#[derive(Default)]
struct Stack<const READS_LAST: bool> {
    items: Vec<i64>,
    pops_the_bottom: bool,
}

impl<const READS_LAST: bool> Stack<READS_LAST> {
    fn pop(&mut self) {
        self.items.remove(if self.pops_the_bottom { 0 } else { self.items.len() - 1 });
    }
}

impl<const READS_LAST: bool> State<Stack<READS_LAST>> for Items {
    fn from_driver(stack: &Stack<READS_LAST>) -> Result<Items> {
        Ok(Items(stack.items.clone()))
    }
}

impl<const READS_LAST: bool> Driver for Stack<READS_LAST> {
    type State = Items;

    fn config() -> Config {
        Config { state: &["items"], nondet: if READS_LAST { &["last"] } else { &[] } }
    }

    fn step(&mut self, step: &Step) -> Result {
        switch!(step {
            init => self.items.clear(),
            push(number) => self.items.push(number),
            pop => self.pop(),
            Start => self.items.clear(),
            Push(number) => self.items.push(number),
            Pop => self.pop(),
        })
    }
}

#[quint_run(spec = "stack.qnt", max_samples = 20, seed = "1")]
fn follows_random_runs() -> impl Driver {
    Stack::<false>::default()
}

#[quint_test(spec = "stack.qnt", test = "lastInFirstOutTest", seed = "1")]
fn follows_a_test() -> impl Driver {
    Stack::<true>::default()
}

#[quint_run(spec = "stack.qnt", max_samples = 20, seed = "1")]
#[should_panic(expected = "State invariant failed")]
fn catches_a_queue() -> impl Driver {
    Stack::<false> { pops_the_bottom: true, ..Stack::default() }
}
