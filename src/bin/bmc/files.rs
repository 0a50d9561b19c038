//! Input files, and output files, which are written whole or not at all, and never over an input.

use bmc::{Error, Spec, Trace};
use same_file::Handle;
use serde_json::Value as Json;
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use tempfile::NamedTempFile;

const SEQUENCE: &str = "{seq}";

/// A file that appears under its name when it is finished.
pub struct OutputFile {
    path: PathBuf,
    content: Content,
}

/// What is written so far. It stays in memory, so that a run that is cut short leaves nothing behind.
#[derive(Clone, Default)]
struct Content(Arc<Mutex<Vec<u8>>>);

impl Write for Content {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl OutputFile {
    /// Fails now, rather than after a long check, if the file cannot be written.
    pub fn create(path: &Path, spec: &Spec) -> Result<OutputFile, Error> {
        OutputFile::sparing(path, &spec.files())
    }

    fn sparing(path: &Path, inputs: &[PathBuf]) -> Result<OutputFile, Error> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = OutputFile { path: target, content: Content::default() };
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == file.path)) {
            return Err(cannot_write(path, "it is an input"));
        } else if path.is_dir() {
            return Err(cannot_write(path, "it is a folder"));
        } else if !file.is_stream() {
            file.draft().map_err(|error| cannot_write(path, error.kind()))?;
        }
        Ok(file)
    }

    /// Refuses files of which one would replace another.
    pub fn require_distinct<'f>(files: impl Iterator<Item = &'f OutputFile>) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let twin =
            files.filter(|file| !file.is_stream()).find(|file| !seen.insert(std::path::absolute(&file.path).ok()));
        twin.map_or(Ok(()), |file| Err(cannot_write(&file.path, "two outputs have this name")))
    }

    pub fn writer(&self) -> impl Write + Send + use<> {
        self.content.clone()
    }

    pub fn finish(self) -> Result<(), Error> {
        self.store(&self.content.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn finish_with(self, content: impl Display) -> Result<(), Error> {
        self.store(content.to_string().as_bytes())
    }

    fn store(&self, bytes: &[u8]) -> Result<(), Error> {
        let replace = |mut draft: NamedTempFile| {
            draft.write_all(bytes)?;
            self.path.metadata().map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
            draft.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        let is_behind = |stream: io::Result<Handle>| {
            self.path.is_file()
                && stream.is_ok_and(|stream| Handle::from_path(&self.path).is_ok_and(|own| own == stream))
        };
        let stored = if is_behind(Handle::stdout()) {
            io::stdout().write_all(bytes)
        } else if is_behind(Handle::stderr()) {
            io::stderr().write_all(bytes)
        } else if self.is_stream() {
            std::fs::write(&self.path, bytes)
        } else {
            self.draft().and_then(replace)
        };
        stored.map_err(|error| cannot_write(&self.path, error.kind()))
    }

    /// A pipe or a device, which must be written to and not replaced.
    fn is_stream(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(&self.path);
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
    }
}

/// Files for any number of traces. They are numbered from 0, though a lone one only if the name asks for it.
pub struct Series {
    pattern: PathBuf,
    inputs: Vec<PathBuf>,
}

impl Series {
    /// Fails now if the files cannot be written.
    pub fn create(pattern: &Path, inputs: Vec<PathBuf>) -> Result<Series, Error> {
        OutputFile::sparing(pattern, &inputs)?;
        Ok(Series { pattern: pattern.to_owned(), inputs })
    }

    pub fn write(&self, texts: &[String]) -> Result<Vec<PathBuf>, Error> {
        let is_numbered = texts.len() > 1 || self.pattern.to_string_lossy().contains(SEQUENCE);
        let write = |(number, text)| {
            let path = if is_numbered { numbered(&self.pattern, number) } else { self.pattern.clone() };
            OutputFile::sparing(&path, &self.inputs)?.finish_with(text).map(|()| path)
        };
        texts.iter().enumerate().map(write).collect()
    }

    pub fn write_json(&self, traces: &[Json]) -> Result<Vec<PathBuf>, Error> {
        self.write(&traces.iter().map(|trace| format!("{trace:#}\n")).collect::<Vec<_>>())
    }
}

/// The name of one file in a series: `{seq}` becomes its number, which otherwise goes before the extensions.
pub fn numbered(pattern: &Path, number: usize) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extensions) = name.split_at(name.find('.').unwrap_or(name.len()));
    let name = if name.contains(SEQUENCE) { name.to_string() } else { format!("{stem}{SEQUENCE}{extensions}") };
    pattern.with_file_name(name.replace(SEQUENCE, &number.to_string()))
}

/// The text of a file, without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| cannot_read(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_json(path: &Path) -> Result<Json, Error> {
    serde_json::from_str(&read_text(path)?).map_err(|error| cannot_read(path, error))
}

pub fn read_trace(path: &Path) -> Result<Trace, Error> {
    Trace::from_itf(&read_json(path)?).map_err(|error| cannot_read(path, error))
}

fn cannot_read(path: &Path, why: impl Display) -> Error {
    Error::refusal(format!("cannot read {}: {why}", path.display()))
}

pub fn cannot_write(path: &Path, why: impl Display) -> Error {
    Error::refusal(format!("cannot write {}: {why}", path.display()))
}
