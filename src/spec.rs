//! Loading specs.

use crate::Error;
use bmc_ir::{Budget, Files, Frontend, IndexSet, Map};
use bmc_tla::Config;
use cpu_time::ThreadTime;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, fs};

/// The size of the largest file that is read.
const FILE_MEGABYTES: u64 = 256;

/// A parsed and checked spec, ready for any number of questions. Clones share it.
#[derive(Clone)]
pub struct Spec {
    pub(crate) frontend: Arc<dyn Frontend>,
    /// The CPU time that loading took.
    pub(crate) loading: Duration,
    config_file: Option<PathBuf>,
    config_checks_deadlock: Option<bool>,
    inputs: Arc<Inputs>,
}

impl Spec {
    /// Loads a `.qnt`, `.tla` or Quint `.json` file and what it imports. A [`Loader`] has the options.
    pub fn load(path: impl AsRef<Path>) -> Result<Spec, Error> {
        Loader::new().load(path)
    }

    pub(crate) fn new(frontend: impl Frontend + 'static) -> Spec {
        Spec {
            frontend: Arc::new(frontend),
            loading: Duration::ZERO,
            config_file: None,
            config_checks_deadlock: None,
            inputs: Arc::default(),
        }
    }

    /// The TLC configuration that was read, if any.
    pub fn config_file(&self) -> Option<&Path> {
        self.config_file.as_deref()
    }

    /// What that configuration says with `CHECK_DEADLOCK`, if anything.
    pub fn config_checks_deadlock(&self) -> Option<bool> {
        self.config_checks_deadlock
    }

    /// Every file that was read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.inputs.read.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Spec").field("files", &self.files()).finish_non_exhaustive()
    }
}

/// Options for loading a [`Spec`].
#[derive(Clone, Debug)]
pub struct Loader {
    config: Config,
    search_path: Vec<PathBuf>,
    memory: Option<Map<PathBuf, String>>,
    budget: Budget,
}

impl Default for Loader {
    fn default() -> Loader {
        Loader { config: Config::Beside, search_path: Vec::new(), memory: None, budget: Budget::default() }
    }
}

impl Loader {
    /// Reads from disk, with no time limit.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// Which TLC configuration to read. By default `Spec.cfg` beside `Spec.tla`, if there is one.
    pub fn config(self, config: Config) -> Loader {
        Loader { config, ..self }
    }

    /// Adds a folder in which to look for TLA+ modules, after the spec's own.
    pub fn search(mut self, folder: impl Into<PathBuf>) -> Loader {
        self.search_path.push(folder.into());
        self
    }

    /// Supplies the text of a file. A loader that is given any file never touches the disk.
    pub fn file(mut self, path: impl AsRef<Path>, text: impl Into<String>) -> Loader {
        self.memory.get_or_insert_default().insert(without_dots(path.as_ref()), text.into());
        self
    }

    /// Gives up when the budget ends.
    pub fn budget(self, budget: Budget) -> Loader {
        Loader { budget, ..self }
    }

    /// Loads a spec. Its extension says which language it is in.
    pub fn load(self, path: impl AsRef<Path>) -> Result<Spec, Error> {
        let (path, start) = (path.as_ref(), ThreadTime::now());
        let name = path.display().to_string();
        let inputs = Arc::new(Inputs { memory: self.memory, read: Mutex::default() });
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let spec = match (extension.to_str(), &self.config) {
            (Some("tla"), _) => {
                let options = bmc_tla::Options { config: self.config, search_path: self.search_path };
                let spec = bmc_tla::load(path, inputs.clone(), &options, &self.budget)?;
                Spec {
                    config_file: spec.config_file().map(Path::to_owned),
                    config_checks_deadlock: spec.config_checks_deadlock(),
                    ..Spec::new(spec)
                }
            }
            (Some("qnt" | "json"), Config::Named(_)) => {
                return Err(Error::refusal(format!("a TLC configuration does not apply to the Quint spec {name}")));
            }
            (Some("qnt"), _) => Spec::new(bmc_quint::load(path, inputs.clone(), &self.budget)?),
            (Some("json"), _) => {
                let json = inputs.read(path).map_err(|error| Error::refusal(format!("cannot read {name}: {error}")))?;
                Spec::new(bmc_quint::load_json(&name, &json, &self.budget)?)
            }
            _ => return Err(Error::refusal(format!("{name} is not a spec: expected a .qnt, .tla or .qnt.json file"))),
        };
        Ok(Spec { inputs, loading: start.elapsed(), ..spec })
    }
}

/// The disk or the files given in its place, with a record of what was read.
#[derive(Default)]
struct Inputs {
    memory: Option<Map<PathBuf, String>>,
    read: Mutex<IndexSet<PathBuf>>,
}

impl Files for Inputs {
    fn read(&self, path: &Path) -> io::Result<String> {
        let text = match &self.memory {
            Some(files) => files.get(&without_dots(path)).cloned().ok_or(io::ErrorKind::NotFound)?,
            None => read_file(path)?,
        };
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        Ok(text)
    }
}

fn read_file(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (fs::File::open(path)?.take((FILE_MEGABYTES << 20) + 1), Vec::new());
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {FILE_MEGABYTES} MB")));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != std::path::Component::CurDir).collect()
}
