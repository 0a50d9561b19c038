//! The folders and trace files that scripts look for after a run of Apalache.

use crate::files::{OutputFile, cannot_write};
use bmc::{Dialect, Error, Spec, Trace};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(clap::Args)]
pub struct OutputOptions {
    /// Make the run's folder under this one
    #[arg(long, value_name = "FOLDER", default_value = "_apalache-out")]
    out_dir: PathBuf,
    /// Also write the run's files directly to this folder
    #[arg(long, value_name = "FOLDER")]
    run_dir: Option<PathBuf>,
}

/// The folders of one run. Each gets every file.
pub struct Output<'s> {
    pub folders: Vec<PathBuf>,
    spec: &'s Spec,
    module: String,
}

impl OutputOptions {
    pub fn create<'s>(&self, file: &Path, spec: &'s Spec) -> Result<Output<'s>, Error> {
        let name = file.file_name().unwrap_or_default();
        let parent = self.out_dir.join(name);
        for folder in self.run_dir.iter().chain([&parent]) {
            std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, error.kind()))?;
        }
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "-").replace('Z', "_");
        let own = tempfile::Builder::new().prefix(&time).tempdir_in(&parent);
        let own = own.map_err(|error| cannot_write(&parent, error.kind()))?.keep();
        let module = name.to_string_lossy().split('.').next().unwrap_or_default().to_owned();
        Ok(Output { folders: [own].into_iter().chain(self.run_dir.clone()).collect(), spec, module })
    }
}

impl Output<'_> {
    pub fn write(&self, name: &str, content: impl Display) -> Result<(), Error> {
        let write = |folder: &PathBuf| OutputFile::create(&folder.join(name), self.spec)?.finish_with(&content);
        self.folders.iter().try_for_each(write)
    }

    /// Writes `<kind><number>.tla` and `.itf.json`, and both again with no number. Gives the line that says so.
    pub fn write_trace(&self, kind: &str, number: usize, trace: &Trace) -> Result<String, Error> {
        let formats = [("tla", self.as_module(trace)), ("itf.json", format!("{:#}\n", trace.to_itf()))];
        let mut paths = Vec::new();
        for (extension, content) in formats {
            let numbered = format!("{kind}{number}.{extension}");
            self.write(&numbered, &content)?;
            self.write(&format!("{kind}.{extension}"), &content)?;
            paths.push(self.folders[0].join(numbered).display().to_string());
        }
        Ok(format!("Check the trace in: {}\n", paths.join(", ")))
    }

    /// A module that defines `ConstInit`, and `State0`, `State1` and so on.
    fn as_module(&self, trace: &Trace) -> String {
        let define = |name: &str, state: &[bmc::Value], frozen: bool| {
            let values = trace.variables.iter().zip(state).filter(|(variable, _)| variable.frozen == frozen);
            let conjuncts: String = values
                .map(|(variable, value)| format!("\n  /\\ {} = {}", variable.name, value.display(Dialect::Tla)))
                .collect();
            format!("{name} =={}\n\n", if conjuncts.is_empty() { " TRUE" } else { &conjuncts })
        };
        let mut text = format!("---- MODULE counterexample ----\n\nEXTENDS {}, TLC\n\n", self.module);
        text += &define("ConstInit", trace.states.first().map_or(&[], |first| &first.state), true);
        for (index, step) in trace.states.iter().enumerate() {
            text += &format!(
                "\\* {}\n{}",
                step.action.escape_debug(),
                define(&format!("State{index}"), &step.state, false)
            );
        }
        text.extend(trace.loop_start.map(|start| format!("\\* The last state steps back to State{start}.\n\n")));
        text + "====\n"
    }
}
