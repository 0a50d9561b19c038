//! A panel for each family: total time against size, with a colour for each encoding and a line style for each solver.

use crate::Fallible;
use crate::measure::{Missing, Row};
use bmc_bench::SOLVERS;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use std::time::Duration;

pub const FILE: &str = "encodings.svg";

const PANEL: (u32, u32) = (280, 290);
const PANELS_ACROSS: usize = 4;
const LEGEND_HEIGHT: u32 = 44;
const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 0, 0),
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
];
const GREY: RGBColor = RGBColor(110, 110, 110);
/// The length of a dash and of a gap, for each back end in `SOLVERS`.
const DASHES: [(u32, u32); 2] = [(1000, 0), (5, 4)];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(rows: &[Row], limit: Duration) -> Fallible<String> {
    let families: Vec<&[Row]> = rows.chunk_by(|a, b| a.cell.family.name == b.cell.family.name).collect();
    let down = families.len().div_ceil(PANELS_ACROSS);
    let size = (PANEL.0 * PANELS_ACROSS as u32, PANEL.1 * down as u32 + LEGEND_HEIGHT);
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        let (top, panels) = root.split_vertically(LEGEND_HEIGHT);
        legend(&top)?;
        for (area, family) in panels.split_evenly((down, PANELS_ACROSS)).iter().zip(families) {
            panel(area, family, limit.as_secs_f64() * 1e3)?;
        }
        root.present()?;
    }
    Ok(svg)
}

fn legend(area: &Area) -> Fallible<()> {
    let encodings = bmc::encodings();
    let colours = encodings.iter().zip(COLOURS).map(|(encoding, colour)| (encoding.name(), colour, DASHES[0]));
    let styles = SOLVERS.iter().zip(DASHES).map(|((name, _), dashes)| (*name, GREY, dashes));
    let label = |text: &str, x: i32| area.draw(&Text::new(text.to_owned(), (x, 18), (FONT, 17)));
    let mut x = 60;
    for (name, colour, (dash, gap)) in colours.chain(styles) {
        area.draw(&DashedPathElement::new([(x, 24), (x + 32, 24)], dash, gap, colour.stroke_width(2)))?;
        label(name, x + 40)?;
        x += 125;
    }
    area.draw(&Cross::new((x + 20, 24), 4, GREY.stroke_width(2)))?;
    Ok(label("over the limit", x + 34)?)
}

fn panel(area: &Area, rows: &[Row], limit: f64) -> Fallible<()> {
    let family = rows[0].cell.family;
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{}, {} steps", family.name, family.steps), (FONT, 19))
        .margin(10)
        .x_label_area_size(38)
        .y_label_area_size(52)
        .build_cartesian_2d(-0.2..family.sizes.len() as f64 - 0.8, (1.0..(limit * 1.5).max(10.0)).log_scale())?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .label_style((FONT, 15))
        .x_labels(family.sizes.len())
        .x_label_formatter(&|&at| family.sizes[at.round() as usize].to_string())
        .y_label_formatter(&|time| format!("{time:.0}"))
        .x_desc(family.unit)
        .y_desc("CPU ms")
        .draw()?;
    for (nth, (encoding, colour)) in bmc::encodings().iter().zip(COLOURS).enumerate() {
        for (solver, (dash, gap)) in SOLVERS.iter().zip(DASHES) {
            let series =
                rows.iter().filter(|row| row.cell.encoding.name() == encoding.name() && row.cell.solver == *solver);
            // Encodings stand a little apart, so that equal times do not hide each other.
            let place = |(at, row): (usize, &Row)| Some((at as f64 + (nth as f64 - 1.5) * 0.06, height(row, limit)?));
            let points: Vec<(f64, f64)> = series.enumerate().filter_map(place).collect();
            chart.draw_series(DashedLineSeries::new(points.clone(), dash, gap, colour.stroke_width(2)))?;
            let (done, late): (Vec<_>, Vec<_>) = points.into_iter().partition(|&(_, time)| time < limit);
            chart.draw_series(done.into_iter().map(|point| Circle::new(point, 3, colour.filled())))?;
            chart.draw_series(late.into_iter().map(|point| Cross::new(point, 4, colour.stroke_width(2))))?;
        }
    }
    Ok(())
}

fn height(row: &Row, limit: f64) -> Option<f64> {
    match &row.result {
        Ok(figures) => Some(figures.total.as_secs_f64() * 1e3),
        Err(Missing::TooSlow) => Some(limit),
        Err(Missing::SmallerWasTooSlow | Missing::CannotRun(_)) => None,
    }
}
