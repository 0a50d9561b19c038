//! Random temporal formulas on random small graphs, against a list of every lasso.
//!
//! `BMC_SEED` and `BMC_SPECS` choose the cases, as for random specs.

use crate::random::setting;
use bmc::{Checker, Deadlock, Engine, Loader, Outcome, Trace, Value};
use libtest_mimic::{Failed, Trial};
use rand::prelude::*;
use std::num::NonZero;

const STATES: usize = 5;
const ACTIONS: usize = 3;
const BOUND: usize = 4;

pub fn trials() -> Vec<Trial> {
    let run = || {
        let first = setting("BMC_SEED", 0);
        (first..first + setting("BMC_SPECS", 150)).try_for_each(|seed| Case::new(seed).check())
    };
    vec![Trial::test("lassos::match_a_list_of_all", run)]
}

enum Formula {
    Among(Vec<usize>),
    Enabled(usize),
    /// `[][A]_x`.
    Only(usize),
    /// `<><<A>>_x`.
    Happens(usize),
    Fair(&'static str, usize),
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<[Formula; 2]>),
}

impl Formula {
    fn new(random: &mut SmallRng, depth: usize) -> Formula {
        let action = random.random_range(0..ACTIONS);
        let (kind, mut part) = (random.random_range(0..12), || Formula::new(random, depth - 1));
        match (depth, kind) {
            (0, 0) => Formula::Enabled(action),
            (0, 1) => Formula::Only(action),
            (0, 2) => Formula::Happens(action),
            (0, 3 | 4) => Formula::Fair(["WF", "SF"][kind - 3], action),
            (0, _) => Formula::Among((0..STATES).filter(|_| random.random_bool(0.5)).collect()),
            (_, 0..7) => Formula::Unary(["[]", "<>", "~"][kind % 3], Box::new(part())),
            _ => Formula::Binary(["/\\", "\\/", "=>", "<=>", "~>"][kind - 7], Box::new([part(), part()])),
        }
    }

    fn text(&self) -> String {
        match self {
            Formula::Among(states) => format!("(x \\in {})", set(states.iter().map(usize::to_string))),
            Formula::Enabled(action) => format!("(ENABLED A{action})"),
            Formula::Only(action) => format!("([][A{action}]_x)"),
            Formula::Happens(action) => format!("(<><<A{action}>>_x)"),
            Formula::Fair(kind, action) => format!("{kind}_x(A{action})"),
            Formula::Unary(op, body) => format!("({op}{})", body.text()),
            Formula::Binary(op, sides) => format!("({} {op} {})", sides[0].text(), sides[1].text()),
        }
    }
}

fn set(members: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
}

#[derive(Clone, Debug, PartialEq)]
struct Lasso {
    states: Vec<usize>,
    start: usize,
}

impl Lasso {
    fn future(&self, at: usize) -> std::ops::Range<usize> {
        at.min(self.start)..self.states.len()
    }

    fn step(&self, at: usize) -> (usize, usize) {
        (self.states[at], *self.states.get(at + 1).unwrap_or(&self.states[self.start]))
    }
}

struct Case {
    seed: u64,
    actions: Vec<Vec<(usize, usize)>>,
    fairness: Vec<Formula>,
    property: Formula,
    /// Whether the property is in the configuration, so that any state may repeat.
    stutters: bool,
}

impl Case {
    fn new(seed: u64) -> Case {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut actions = vec![Vec::new(); ACTIONS];
        for from in (0..STATES).flat_map(|state| [state; 3]) {
            let to = if random.random_bool(0.5) { (from + 1) % STATES } else { random.random_range(0..STATES) };
            actions[random.random_range(0..ACTIONS)].extend(random.random_bool(0.6).then_some((from, to)));
        }
        let fair = |action| ["WF", "SF"].get(random.random_range(0..5) / 2).map(|kind| Formula::Fair(kind, action));
        let fairness = (0..ACTIONS).filter_map(fair).collect();
        let property = Formula::new(random, 2 + seed as usize % 3);
        Case { seed, actions, fairness, property, stutters: random.random_bool(0.5) }
    }

    fn text(&self) -> String {
        let mut text = "---- MODULE graph ----\nEXTENDS Integers\nVARIABLE x\n".to_owned();
        for (number, steps) in self.actions.iter().enumerate() {
            let steps = set(steps.iter().map(|(from, to)| format!("<<{from}, {to}>>")));
            text += &format!("A{number} == \\E s \\in {steps}: x = s[1] /\\ x' = s[2]\n");
        }
        let fairness: String = self.fairness.iter().map(|fair| format!(" /\\ {}", fair.text())).collect();
        text + &format!("Spec == x = 0 /\\ [][A0 \\/ A1 \\/ A2]_x{fairness}\nProp == {}\n====\n", self.property.text())
    }

    fn holds(&self, formula: &Formula, lasso: &Lasso, at: usize) -> bool {
        let (holds, mut future) = (|formula, at| self.holds(formula, lasso, at), lasso.future(at));
        let moves = |at| lasso.step(at).0 != lasso.step(at).1;
        let takes = |action: &usize, at| moves(at) && self.actions[*action].contains(&lasso.step(at));
        match formula {
            Formula::Among(states) => states.contains(&lasso.states[at]),
            Formula::Enabled(action) => self.actions[*action].iter().any(|(from, _)| *from == lasso.states[at]),
            Formula::Only(action) => future.all(|at| takes(action, at) || !moves(at)),
            Formula::Happens(action) => future.any(|at| takes(action, at)),
            Formula::Fair(kind, action) => {
                let offered = |at: usize| self.actions[*action].iter().any(|&(a, b)| a == lasso.states[at] && a != b);
                let mut tour = lasso.future(lasso.start);
                tour.clone().any(|at| takes(action, at))
                    || !if *kind == "WF" { tour.all(offered) } else { tour.any(offered) }
            }
            Formula::Unary("[]", body) => future.all(|at| holds(body, at)),
            Formula::Unary("<>", body) => future.any(|at| holds(body, at)),
            Formula::Unary(_, body) => !holds(body, at),
            Formula::Binary("/\\", sides) => holds(&sides[0], at) && holds(&sides[1], at),
            Formula::Binary("\\/", sides) => holds(&sides[0], at) || holds(&sides[1], at),
            Formula::Binary("=>", sides) => !holds(&sides[0], at) || holds(&sides[1], at),
            Formula::Binary("<=>", sides) => holds(&sides[0], at) == holds(&sides[1], at),
            Formula::Binary(_, sides) => {
                future.all(|at| !holds(&sides[0], at) || lasso.future(at).any(|at| holds(&sides[1], at)))
            }
        }
    }

    fn successors(&self, state: usize) -> Vec<usize> {
        let mut all: Vec<_> = (0..STATES).filter(|to| self.actions.concat().contains(&(state, *to))).collect();
        all.extend((all.is_empty() || (self.stutters && !all.contains(&state))).then_some(state));
        all
    }

    /// Every behaviour that starts with `prefix` and is a lasso of at most `more` further states, shortest first.
    fn lassos(&self, prefix: Vec<usize>, more: usize) -> Vec<Lasso> {
        let (mut paths, mut lassos) = (vec![prefix], Vec::new());
        for _ in 0..=more {
            for states in std::mem::take(&mut paths) {
                for next in self.successors(states[states.len() - 1]) {
                    let starts = (0..states.len()).filter(|start| states[*start] == next);
                    lassos.extend(starts.map(|start| Lasso { states: states.clone(), start }));
                    paths.push([&states[..], &[next]].concat());
                }
            }
        }
        lassos
    }

    fn outcome(&self, engine: Engine, bound: Option<usize>) -> Result<Outcome, Failed> {
        let files = Loader::new().file("graph.tla", self.text()).file("graph.cfg", "SPECIFICATION Spec PROPERTY Prop");
        let checker = Checker::new(&files.load("graph.tla")?).deadlock(Deadlock::Off).threads(NonZero::<usize>::MIN);
        let checker = if self.stutters { checker } else { checker.temporal("Prop") };
        Ok(bound.into_iter().fold(checker.engine(engine).unbounded(), Checker::max_steps).run()?.outcome)
    }

    fn is_counterexample(&self, lasso: &Lasso) -> bool {
        self.fairness.iter().all(|fair| self.holds(fair, lasso, 0)) && !self.holds(&self.property, lasso, 0)
    }

    /// `shortest` is the length of the shortest counterexample that was listed.
    fn is_right(&self, outcome: &Outcome, shortest: Option<usize>) -> bool {
        match outcome {
            Outcome::Holds { .. } => shortest.is_none_or(|steps| steps > BOUND),
            Outcome::Proved => shortest.is_none(),
            Outcome::Violated { trace: trace @ Trace { loop_start: Some(start), .. }, .. } => {
                self.is_counterexample(&Lasso { states: states(trace), start: *start })
                    && shortest.is_none_or(|steps| steps == trace.steps())
            }
            Outcome::Violated { trace, .. } => {
                !self.lassos(states(trace), 3).iter().any(|lasso| self.holds(&self.property, lasso, 0))
            }
            _ => false,
        }
    }

    fn check(&self) -> Result<(), Failed> {
        let lassos = self.lassos(vec![0], BOUND + 2);
        let shortest = lassos.iter().find(|lasso| self.is_counterexample(lasso)).map(|lasso| lasso.states.len() - 1);
        let runs = [(Engine::Symbolic, Some(BOUND)), (Engine::Explicit, Some(BOUND)), (Engine::Explicit, None)];
        let outcomes = runs.map(|(engine, bound)| self.outcome(engine, bound));
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let steps = |at: usize| outcomes[at].trace().map(Trace::steps);
        if steps(0) == steps(1) && outcomes.iter().all(|outcome| self.is_right(outcome, shortest)) {
            return Ok(());
        }
        let (Case { seed, stutters, .. }, text) = (self, self.text());
        let found: Vec<String> = outcomes.iter().map(Outcome::to_string).collect();
        Err(format!("seed {seed}, stutters {stutters}: shortest lasso {shortest:?}, but {found:?}\n{text}").into())
    }
}

fn states(trace: &Trace) -> Vec<usize> {
    let number = |value: &Value| (0..STATES).find(|state| Value::from(*state as i64) == *value);
    trace.states.iter().filter_map(|step| number(&step.state[0])).collect()
}
