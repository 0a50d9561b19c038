//! What `--stats` shows.

use bmc::{Progress, Report};
use serde_json::{Map, Value as Json, json};
use std::time::Duration;

pub fn as_json(report: &Report) -> Json {
    let depths: Vec<_> = report.stats.depths.iter().map(depth_as_json).collect();
    let stats = &report.stats;
    json!({ "loading_seconds": stats.loading.as_secs_f64(), "peak_memory_bytes": stats.peak_memory, "depths": depths })
}

fn depth_as_json(progress: &Progress) -> Map<String, Json> {
    let seconds = |time: Option<Duration>| Json::from(time.map(|time| time.as_secs_f64()));
    let fixed = [
        ("depth", progress.depth.into()),
        ("engine", progress.engine.into()),
        ("seconds", seconds(Some(progress.elapsed))),
        ("encoding_seconds", seconds(progress.encoding)),
        ("solving_seconds", seconds(progress.solving)),
        ("peak_memory_bytes", progress.peak_memory.into()),
    ];
    let fields = fixed.into_iter().chain(progress.figures.iter().map(|&(name, figure)| (name, figure.into())));
    fields.filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.replace(' ', "_"), value)).collect()
}

/// A line of totals, then a table with a row for each depth.
pub fn as_lines(report: &Report) -> Vec<String> {
    let stats = &report.stats;
    let memory = stats.peak_memory.map(|bytes| format!(", peak memory {} MiB", mebibytes(bytes))).unwrap_or_default();
    let totals =
        format!("loading {} ms, checking {} ms{memory}", milliseconds(stats.loading), milliseconds(report.elapsed));
    [totals].into_iter().chain(aligned(&columns(&stats.depths))).collect()
}

/// The columns that have a figure in some row, each under its heading.
fn columns(depths: &[Progress]) -> Vec<Vec<String>> {
    let column = |heading: &str, cell: &dyn Fn(&Progress) -> Option<String>| {
        let cells = depths.iter().map(|progress| cell(progress).unwrap_or_else(|| "-".to_owned()));
        let is_used = depths.iter().any(|progress| cell(progress).is_some());
        is_used.then(|| [heading.to_owned()].into_iter().chain(cells).collect::<Vec<_>>())
    };
    let mut names = Vec::new();
    for (name, _) in depths.iter().flat_map(|progress| &progress.figures) {
        if !names.contains(name) {
            names.push(*name);
        }
    }
    let times = [
        column("depth", &|progress| Some(progress.depth.to_string())),
        column("engine", &|progress| Some(progress.engine.to_owned())),
        column("elapsed ms", &|progress| Some(milliseconds(progress.elapsed))),
        column("encoding ms", &|progress| progress.encoding.map(milliseconds)),
        column("solving ms", &|progress| progress.solving.map(milliseconds)),
        column("peak MiB", &|progress| progress.peak_memory.map(mebibytes)),
    ];
    let sizes = names.iter().map(|name| column(name, &|progress| Some(progress.figure(name)?.to_string())));
    times.into_iter().chain(sizes).flatten().collect()
}

fn aligned(columns: &[Vec<String>]) -> Vec<String> {
    let widths: Vec<usize> = columns.iter().filter_map(|column| column.iter().map(String::len).max()).collect();
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).map(|(column, &width)| format!("{:>width$}", column[row]));
        cells.collect::<Vec<_>>().join("  ")
    };
    (0..columns.first().map_or(0, Vec::len)).map(line).collect()
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1}", time.as_secs_f64() * 1e3)
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / f64::from(1 << 20))
}
