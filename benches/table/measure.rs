//! Measuring each cell in a process of its own, so that the peak memory is its own too.

use crate::Fallible;
use bmc::Stop;
use bmc_bench::Cell;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use std::env;
use std::process::{Command, Stdio};
use std::time::Duration;

/// A short check is run again until it has had this long, or this many runs. The fastest run counts.
const ENOUGH_TIME: Duration = Duration::from_millis(300);
const ENOUGH_RUNS: usize = 5;

pub struct Row {
    pub cell: Cell,
    pub result: Result<Figures, Missing>,
}

#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub loading: Duration,
    pub encoding: Duration,
    pub solving: Duration,
    /// The CPU time of all threads, from loading to the verdict.
    pub total: Duration,
    /// Terms, variables and clauses.
    pub sizes: [u64; 3],
    pub peak_memory: Option<u64>,
}

/// Why a cell has no figures.
#[derive(Serialize, Deserialize)]
pub enum Missing {
    TooSlow,
    SmallerWasTooSlow,
    CannotRun(String),
}

pub fn all(cells: Vec<Cell>, limit: Duration) -> Fallible<Vec<Row>> {
    let (mut rows, count) = (Vec::<Row>::new(), cells.len());
    for cell in cells {
        eprintln!("[{}/{count}] {cell}", rows.len() + 1);
        let series = |cell: &Cell| (cell.family.name, cell.encoding.name().to_owned(), cell.solver.0);
        let mut smaller = rows.iter().filter(|row| series(&row.cell) == series(&cell));
        let is_hopeless = smaller.any(|row| matches!(row.result, Err(Missing::TooSlow)));
        let result = if is_hopeless { Err(Missing::SmallerWasTooSlow) } else { fastest(&cell, limit)? };
        rows.push(Row { cell, result });
    }
    Ok(rows)
}

fn fastest(cell: &Cell, limit: Duration) -> Fallible<Result<Figures, Missing>> {
    let mut runs: Vec<Figures> = Vec::new();
    while runs.len() < ENOUGH_RUNS && runs.iter().map(|run| run.total).sum::<Duration>() < ENOUGH_TIME {
        match in_child(cell, limit)? {
            Ok(figures) => runs.push(figures),
            missing => return Ok(missing),
        }
    }
    Ok(Ok(runs.into_iter().min_by_key(|run| run.total).ok_or("no run")?))
}

fn in_child(cell: &Cell, limit: Duration) -> Fallible<Result<Figures, Missing>> {
    let arguments = [format!("--cell={cell}"), format!("--limit={}", limit.as_millis())];
    let output = Command::new(env::current_exe()?).args(arguments).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{cell} ended with {}", output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn here(cell: &Cell, limit: Duration) -> Fallible<Result<Figures, Missing>> {
    let start = ProcessTime::now();
    let stats = match cell.run(limit) {
        Ok(stats) => stats,
        Err(Stop::Timeout) => return Ok(Err(Missing::TooSlow)),
        Err(reason) => return Ok(Err(Missing::CannotRun(reason.to_string()))),
    };
    let last = stats.depths.last().ok_or("no depth was checked")?;
    let (encoding, solving) = last.encoding.zip(last.solving).ok_or("no solver was used")?;
    let sizes = ["terms", "variables", "clauses"].map(|name| last.figure(name).unwrap_or_default());
    let (loading, peak_memory) = (stats.loading, stats.peak_memory);
    Ok(Ok(Figures { loading, encoding, solving, total: start.elapsed(), sizes, peak_memory }))
}
