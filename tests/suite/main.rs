//! Every test of the product as a whole, in one binary so that it links once.

mod apalache;
mod command;
mod coverage;
mod encodings;
mod evaluation;
mod explaining;
mod explorer;
mod lassos;
mod library;
mod printing;
mod random;
mod replay;
mod setups;
mod simulation;
mod specs;
mod transcripts;

use libtest_mimic::Arguments;

/// Trials named after the functions that they run, which fail by panicking.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("suite::"),
            || {
                $test();
                Ok(())
            },
        )),*]
    };
}
pub(crate) use trials;

fn main() {
    let groups = [
        apalache::trials(),
        command::trials(),
        evaluation::trials(),
        explaining::trials(),
        coverage::trials(),
        encodings::trials(),
        lassos::trials(),
        explorer::trials(),
        library::trials(),
        printing::trials(),
        random::trials(),
        replay::trials(),
        simulation::trials(),
        specs::trials(),
        transcripts::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), groups.into_iter().flatten().collect()).exit()
}
