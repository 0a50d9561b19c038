//! Writes a table of times, formula sizes and peak memory, and a plot.
//!
//! ```sh
//! cargo run --release --example table -- --out docs/figures
//! ```

mod markdown;
mod measure;
mod plot;

use bmc_bench::{Cell, FAMILIES};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Measures every encoding and solver on every family and size
#[derive(Parser)]
struct Arguments {
    /// Measure only these families
    #[arg(value_parser = PossibleValuesParser::new(FAMILIES.iter().map(|family| family.name)))]
    families: Vec<String>,
    /// Write encodings.md and encodings.svg into this folder
    #[arg(long, value_name = "FOLDER", default_value = "target/figures")]
    out: PathBuf,
    /// The CPU time that one check may take
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// Measure one cell in this process, and print its figures as JSON
    #[arg(long, hide = true)]
    cell: Option<String>,
}

fn main() -> Fallible<()> {
    let Arguments { families, out, limit, cell } = Arguments::parse();
    let (limit, mut cells) = (Duration::from_millis(limit), Cell::all());
    if let Some(name) = cell {
        let cell = cells.iter().find(|cell| cell.to_string() == name).ok_or("no such cell")?;
        println!("{}", serde_json::to_string(&measure::here(cell, limit)?)?);
        return Ok(());
    }
    fs::create_dir_all(&out)?;
    cells.retain(|cell| families.is_empty() || families.iter().any(|name| name == cell.family.name));
    let rows = measure::all(cells, limit)?;
    let (page, picture) = (out.join("encodings.md"), out.join(plot::FILE));
    fs::write(&page, markdown::page(&rows, limit))?;
    fs::write(&picture, plot::svg(&rows, limit)?)?;
    println!("wrote {} and {}", page.display(), picture.display());
    Ok(())
}
