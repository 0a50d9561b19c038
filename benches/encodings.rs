//! Criterion benchmarks of loading, encoding and solving, named as in `paxos/3/finite/z3/solve`. Times are CPU times.

use bmc::{SolverKind, Stats, Stop};
use bmc_bench::Cell;
use criterion::{Criterion, SamplingMode};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A check that takes longer is left to the table, since Criterion runs each some forty times.
const LIMIT: Duration = Duration::from_millis(200);
/// The fewest that Criterion allows.
const SAMPLES: u32 = 10;

type Phase = fn(&Stats) -> Option<Duration>;

const ENCODE: Phase = |stats| stats.depths.last()?.encoding;
const SOLVE: Phase = |stats| stats.depths.last()?.solving;

fn main() {
    let criterion = Criterion::default().sample_size(SAMPLES as usize).nresamples(2000);
    let mut criterion = criterion.warm_up_time(Duration::from_millis(10)).configure_from_args();
    // The automatic solver only passes checks between the other two, so it is left to the table.
    let mut cells = Cell::all();
    cells.retain(|cell| cell.solver.1 != SolverKind::Auto && cell.family.sizes[..2].contains(&cell.size));
    let mut skipped = Vec::new();
    for instance in cells.chunk_by(|a, b| (a.family.name, a.size) == (b.family.name, b.size)) {
        bench_loading(&mut criterion, &instance[0]);
        for cell in instance {
            skipped.extend(bench_phases(&mut criterion, cell).err().map(|reason| (cell, reason)));
        }
    }
    criterion.final_summary();
    for (cell, reason) in skipped {
        match reason {
            Stop::Timeout => eprintln!("{cell} was not measured: it takes over {LIMIT:?}"),
            _ => eprintln!("{cell} cannot run: {reason}"),
        }
    }
}

fn bench_loading(criterion: &mut Criterion, cell: &Cell) {
    let load = || {
        let checker = cell.family.checker(cell.size).invariant("safe").engine(bmc::Engine::Explicit);
        checker.max_steps(0).run().expect("the spec loads").stats.loading
    };
    let start = Instant::now();
    load();
    bench(criterion, &format!("{}/{}", cell.family.name, cell.size), "load", start.elapsed(), load);
}

fn bench_phases(criterion: &mut Criterion, cell: &Cell) -> Result<(), Stop> {
    let start = Instant::now();
    cell.run(LIMIT)?;
    let trial = start.elapsed();
    for (name, phase) in [("encode", ENCODE), ("solve", SOLVE)] {
        let run = || phase(&cell.run(Duration::MAX).expect("it ran before")).expect("stepping has a solver");
        bench(criterion, &cell.to_string(), name, trial, run);
    }
    Ok(())
}

/// Measures the times that `run` returns. One call took as long as `trial`.
fn bench(criterion: &mut Criterion, group: &str, phase: &str, trial: Duration, run: impl Fn() -> Duration) {
    let mut group = criterion.benchmark_group(group);
    // Criterion warns unless there is time for two runs in each sample.
    group.sampling_mode(SamplingMode::Flat).measurement_time(trial.mul_f64(1.7) * SAMPLES);
    group.bench_function(phase, |bencher| bencher.iter_custom(|runs| (0..runs).map(|_| run()).sum()));
    group.finish();
}
