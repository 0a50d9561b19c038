//! The page of results.

use crate::measure::{Figures, Missing, Row};
use crate::plot;
use bmc_bench::SOLVERS;
use std::collections::BTreeSet;
use std::time::Duration;
use std::{env, fs};

pub fn page(rows: &[Row], limit: Duration) -> String {
    let mut page = format!(
        "# Encodings, measured\n\n\
         Written by `cargo run --release --example table`, with bmc {} and Z3 {}, on {}.\n\
         Times are CPU milliseconds on one core. A check may take {} ms, and after one that takes longer its larger \
         sizes are not run.\n\n\
         ![The total time of each encoding and solver, by family and size]({})\n\n\
         ## Total times\n\nWith the default solver. The fastest encoding in each row is bold.\n\n{}",
        env!("CARGO_PKG_VERSION"),
        bmc::z3_version(),
        machine(),
        limit.as_millis(),
        plot::FILE,
        summary(rows, limit),
    );
    for family in rows.chunk_by(|a, b| a.cell.family.name == b.cell.family.name) {
        page += &details(family, limit);
    }
    page
}

fn machine() -> String {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    format!("{} ({}, {})", model.map_or("an unknown processor", |(_, name)| name), env::consts::ARCH, env::consts::OS)
}

fn summary(rows: &[Row], limit: Duration) -> String {
    let encodings = bmc::encodings();
    let mut table = heading(["Family", "Size"].into_iter().chain(encodings.iter().map(|encoding| encoding.name())));
    let rows: Vec<&Row> = rows.iter().filter(|row| row.cell.solver == SOLVERS[2]).collect();
    for instance in rows.chunks(encodings.len()) {
        let best = instance.iter().filter_map(|row| Some(row.result.as_ref().ok()?.total)).min();
        let totals = instance.iter().map(|row| match &row.result {
            Ok(figures) if Some(figures.total) == best => format!("**{}**", milliseconds(figures.total)),
            Ok(figures) => milliseconds(figures.total),
            Err(missing) => excuse(missing, limit),
        });
        let cell = &instance[0].cell;
        table += &line([cell.family.name.to_owned(), cell.size.to_string()].into_iter().chain(totals));
    }
    table
}

fn details(rows: &[Row], limit: Duration) -> String {
    let family = rows[0].cell.family;
    let columns = ["Size", "Encoding", "Solver", "Total", "Load", "Encode", "Solve"];
    let mut text =
        format!("\n## {}\n\n{} steps. The size is the number of {}.\n\n", family.name, family.steps, family.unit);
    text += &heading(columns.into_iter().chain(["Terms", "Variables", "Clauses", "Peak MiB"]));
    let mut reasons = BTreeSet::new();
    for Row { cell, result } in rows {
        let names = [cell.size.to_string(), cell.encoding.name().to_owned(), cell.solver.0.to_owned()];
        let figures = result.as_ref().map_or_else(|missing| vec![excuse(missing, limit)], cells);
        text += &line(names.into_iter().chain(figures));
        if let Err(Missing::CannotRun(reason)) = result {
            reasons.insert(reason);
        }
    }
    reasons.iter().fold(text, |text, reason| format!("{text}\nCannot run: {reason}.\n"))
}

fn cells(figures: &Figures) -> Vec<String> {
    let times = [figures.total, figures.loading, figures.encoding, figures.solving].map(milliseconds);
    let memory = figures.peak_memory.map(|bytes| (bytes >> 20).to_string());
    times.into_iter().chain(figures.sizes.map(|size| size.to_string())).chain(memory).collect()
}

fn excuse(missing: &Missing, limit: Duration) -> String {
    match missing {
        Missing::TooSlow => format!("over {}", limit.as_millis()),
        Missing::SmallerWasTooSlow => "not run".to_owned(),
        Missing::CannotRun(_) => "cannot run".to_owned(),
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1}", time.as_secs_f64() * 1e3)
}

fn heading<'a>(names: impl Iterator<Item = &'a str> + Clone) -> String {
    line(names.clone().map(str::to_owned)) + &line(names.map(|_| "--:".to_owned()))
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}
