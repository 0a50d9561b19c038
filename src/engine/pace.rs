//! How much time each engine gets. One that is about to reach the bound gets more, and one that another has outrun gets
//! less. None gets nothing, so a wrong forecast costs a constant factor.

use super::Task;
use crate::progress::Tracker;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// An engine's part of the time, relative to the others, given how long it has run.
pub(super) type Share = Box<dyn FnMut(Duration) -> f64 + Send>;

/// Differences of less than about this many seconds say more of starting up than of speed.
const GRACE: f64 = 0.003;
/// The least that an outrun engine keeps of its share.
const OUTRUN: f64 = 0.1;
/// The share of a search that is far from the bound, and of one that is near.
const FAR: f64 = 0.6;
const NEAR: f64 = 3.0;

/// What an engine does with its time.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Clears one depth after another with a solver.
    Unrolls,
    /// Clears one depth after another, and has a proof if it runs out of states.
    Enumerates,
    /// Succeeds soon, if at all.
    Guesses,
    /// Gives no sign of how near it is to an answer.
    Persists,
}

/// The times of the engines in one race.
pub(super) struct Pacer {
    bound: Option<usize>,
    progress: Arc<Tracker>,
    /// For each league and depth, the least time in which an engine cleared it, in seconds of its own.
    records: Mutex<[Vec<f64>; 2]>,
}

impl Pacer {
    pub fn new(task: &Task) -> Arc<Pacer> {
        Arc::new(Pacer { bound: task.bound, progress: task.progress.clone(), records: Mutex::default() })
    }

    /// The share of an engine that is starting, and that reports its depths under `name`.
    pub fn share(self: &Arc<Pacer>, name: &'static str, role: Role, weight: f64) -> Share {
        // With no bound, only enumeration can end by going deep, so it does not compete with unrolling.
        let league = match role {
            // With no bound to reach, an answer is more likely to be a proof.
            Role::Persists if self.bound.is_none() => return Box::new(move |_| 2.0 * weight),
            Role::Persists => return Box::new(move |_| weight),
            Role::Guesses => return Box::new(move |spent| weight * (0.06 / spent.as_secs_f64()).clamp(0.4, 2.0)),
            Role::Enumerates if self.bound.is_none() => 1,
            Role::Enumerates | Role::Unrolls => 0,
        };
        self.progress.restart(name);
        let (pacer, mut times) = (self.clone(), Vec::new());
        Box::new(move |spent| {
            let spent = spent.as_secs_f64();
            times.resize(pacer.progress.depths_of(name), spent);
            let nearness = pacer.bound.map_or(0.0, |bound| nearness(&times, spent, bound));
            weight * pacer.standing(league, &times, spent) * (FAR + (NEAR - FAR) * nearness)
        })
    }

    /// One, or less if another engine cleared the next depth in less time than this one has had.
    fn standing(&self, league: usize, times: &[f64], spent: f64) -> f64 {
        let records = &mut self.records.lock().unwrap_or_else(PoisonError::into_inner)[league];
        records.iter_mut().zip(times).for_each(|(record, time)| *record = record.min(*time));
        records.extend_from_slice(times.get(records.len()..).unwrap_or_default());
        records.get(times.len()).map_or(1.0, |record| ((record + GRACE) / (spent + GRACE)).powi(2).clamp(OUTRUN, 1.0))
    }
}

/// From zero to one, how near the time spent is to the forecast for the bound. `times` are those of the depths so far.
fn nearness(times: &[f64], spent: f64, bound: usize) -> f64 {
    let Some(&last) = times.last() else { return 0.0 };
    let growth = times.len().checked_sub(3).map_or(2.0, |before| (last / times[before]).sqrt().clamp(1.2, 4.0));
    let forecast = last * growth.powf(bound.saturating_sub(times.len() - 1) as f64);
    (4.0 * spent / forecast).min(3.0 * forecast / spent).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::nearness;

    #[test]
    fn a_search_is_near_only_while_its_forecast_is() {
        let doubling = [1.0, 2.0, 4.0, 8.0];
        assert_eq!(nearness(&doubling, 9.0, 4), 1.0);
        assert!(nearness(&doubling, 9.0, 20) < 0.01);
        assert!(nearness(&doubling, 9000.0, 4) < 0.01);
    }
}
