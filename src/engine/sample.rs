//! One random execution.

use bmc_eval::{Check, Evaluator, Fault, Random};
use bmc_ir::{Finding, State, Step, Stop, Trace, Value};
use rand::SeedableRng;
use std::ops::ControlFlow::Break;

/// How many more samples are tried in search of a shorter counterexample.
const SHORTENING_SAMPLES: u64 = 1000;

/// The seed of one sample. Sample 0 uses the seed itself, so any sample can be run again as the first.
pub fn seed_of(seed: u64, sample: u64) -> u64 {
    seed.wrapping_add(sample.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

pub fn random(seed: u64, sample: u64) -> Random {
    Random::seed_from_u64(seed_of(seed, sample))
}

pub struct Sampler<'p> {
    pub evaluator: Evaluator<'p>,
    pub finds_deadlock: bool,
    /// Which observations the last sample reached. Any past its end are not looked at.
    pub observed: Vec<bool>,
    /// Which observations are about steps.
    pub observes_steps: Vec<bool>,
    /// The observations from this one on end a sample.
    pub first_goal: usize,
}

/// Which choices a sample makes, and for how many steps.
#[derive(Clone)]
pub struct Sample {
    pub bound: usize,
    pub random: Random,
}

/// A sample that ends early.
pub struct Hit {
    pub sample: Sample,
    /// A goal that was reached counts as a violation of its name.
    pub finding: Finding,
    pub is_goal: bool,
}

/// What ends a sample early.
enum Halt {
    Violation(usize),
    Goal(usize),
    Deadlock,
    Fault(Fault),
}

impl<T: Into<Fault>> From<T> for Halt {
    fn from(fault: T) -> Halt {
        Halt::Fault(fault.into())
    }
}

impl Sampler<'_> {
    /// Whether a sample finds nothing. It keeps no trace.
    pub fn passes(&mut self, Sample { bound, mut random }: Sample) -> Result<bool, Stop> {
        match self.run(bound, &mut random, None) {
            Err(Halt::Fault(Fault::Stop(stop))) => Err(stop),
            result => Ok(result.is_ok()),
        }
    }

    /// The trace of a sample, or what it finds.
    pub fn record(&mut self, sample: Sample) -> Result<Result<Trace, Hit>, Stop> {
        let mut steps = Vec::new();
        let Err(halt) = self.run(sample.bound, &mut sample.random.clone(), Some(&mut steps)) else {
            return Ok(Ok(self.evaluator.trace(steps)));
        };
        let (model, trace) = (self.evaluator.program().model(), self.evaluator.trace(without_loops(steps)));
        let is_goal = matches!(halt, Halt::Goal(_));
        let finding = match halt {
            Halt::Violation(index) => Finding::Violation { property: model.invariants[index].name.clone(), trace },
            Halt::Goal(index) => Finding::Violation { property: model.observations[index].name.clone(), trace },
            Halt::Deadlock => Finding::Deadlock { trace },
            Halt::Fault(Fault::Undefined { message, span }) => Finding::Error { message, span, trace },
            Halt::Fault(Fault::Stop(stop)) => return Err(stop),
        };
        Ok(Err(Hit { sample, finding, is_goal }))
    }

    /// The labels and values of the `Debug` operators that a sample meets, for as long as the budget lasts.
    pub fn log(mut self, sample: Sample) -> Vec<(Value, Value)> {
        self.evaluator.take_log();
        self.passes(sample).ok();
        self.evaluator.take_log()
    }

    /// Looks for the same fault in ever shorter samples, for as long as the budget lasts.
    pub fn shorten(&mut self, mut hit: Hit, seed: u64) -> Hit {
        for number in 1..=SHORTENING_SAMPLES {
            let Some(steps) = hit.finding.trace().steps().checked_sub(1) else { break };
            // An undefined step is taken from the last state of its trace.
            let bound = steps + usize::from(matches!(hit.finding, Finding::Error { .. }));
            match self.record(Sample { bound, random: random(seed, number) }) {
                Ok(Err(other)) if other.finding.trace().steps() <= steps && is_same_fault(&hit, &other) => hit = other,
                Ok(_) => {}
                Err(_) => break,
            }
        }
        hit
    }

    fn run(&mut self, bound: usize, random: &mut Random, mut steps: Option<&mut Vec<Step>>) -> Result<(), Halt> {
        let program = self.evaluator.program();
        let looks_at_steps = program.judges_steps() || self.observes_steps.contains(&true);
        self.observed.fill(false);
        let first = self.start(random)?;
        steps.iter_mut().for_each(|steps| steps.push(first.clone()));
        let (mut state, mut before) = (first.state, None::<State>);
        for depth in 0.. {
            if !self.inspect(before.as_deref(), &state)? || depth == bound {
                break;
            }
            before = looks_at_steps.then(|| state.clone());
            let moved = match &mut steps {
                None => self.evaluator.advance(&mut state, random)?,
                Some(steps) => {
                    let step = self.evaluator.random_step(Some(&state), random)?;
                    step.inspect(|step| state.clone_from(&step.state)).map(|step| steps.push(step)).is_some()
                }
            };
            if !moved {
                let is_deadlock = self.finds_deadlock && self.evaluator.is_stuck(&state)?;
                return if is_deadlock { Err(Halt::Deadlock) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// A random initial state or, where random picks from large sets find none, the first one.
    fn start(&mut self, random: &mut Random) -> Result<Step, Fault> {
        let mut first = self.evaluator.random_step(None, random)?;
        if first.is_none() {
            self.evaluator.initial_states(|successor| {
                first = Some(successor.step());
                Break(())
            })?;
        }
        let span = self.evaluator.program().model().init.span();
        first.ok_or_else(|| Fault::Undefined { message: "no state satisfies the initial condition".to_owned(), span })
    }

    /// Checks a state and the step to it. False if it is outside a constraint.
    fn inspect(&mut self, before: Option<&[Value]>, state: &[Value]) -> Result<bool, Halt> {
        if let Some(index) = first_false(self.evaluator.check_arrival(Evaluator::check_invariants, before, state)?)? {
            return Err(Halt::Violation(index));
        }
        for (index, observation) in
            self.evaluator.program().model().observations.iter().enumerate().take(self.observed.len())
        {
            self.observed[index] = match (self.observes_steps[index], before) {
                _ if self.observed[index] => true,
                (true, None) => false,
                (true, Some(before)) => self.evaluator.holds(&observation.expr, before, Some(state))?,
                (false, _) => self.evaluator.holds(&observation.expr, state, None)?,
            };
            if self.observed[index] && index >= self.first_goal {
                return Err(Halt::Goal(index));
            }
        }
        Ok(first_false(self.evaluator.check_arrival(Evaluator::check_constraints, before, state)?)?.is_none())
    }
}

fn first_false(check: Check) -> Result<Option<usize>, Fault> {
    match check {
        Check::Holds => Ok(None),
        Check::Fails(index) => Ok(Some(index)),
        Check::Undefined { message, span } => Err(Fault::Undefined { message, span }),
    }
}

fn is_same_fault(a: &Hit, b: &Hit) -> bool {
    match (&a.finding, &b.finding) {
        _ if a.is_goal != b.is_goal => false,
        (Finding::Violation { property: a, .. }, Finding::Violation { property: b, .. }) => a == b,
        (Finding::Error { span: a, .. }, Finding::Error { span: b, .. }) => a == b,
        (a, b) => matches!((a, b), (Finding::Deadlock { .. }, Finding::Deadlock { .. })),
    }
}

/// Cuts out the stretches that return to an earlier state. The last step stays, since the fault may lie in it.
fn without_loops(mut steps: Vec<Step>) -> Vec<Step> {
    let last = steps.pop();
    let mut kept = bmc_ir::IndexMap::default();
    for step in steps {
        match kept.get_index_of(&step.state) {
            Some(earlier) => kept.truncate(earlier + 1),
            None => kept.extend([(step.state.clone(), step)]),
        }
    }
    kept.into_values().chain(last).collect()
}
