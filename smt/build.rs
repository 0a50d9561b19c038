//! Finds a prebuilt Z3, so that nobody has to compile one or set up search paths.

use std::ffi::c_uint;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The oldest Z3 that the `z3` crate supports.
const OLDEST_VERSION: [c_uint; 3] = [4, 13, 3];
/// The variable that `z3-sys` reads too.
const OVERRIDE: &str = "Z3_LIBRARY_PATH_OVERRIDE";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={OVERRIDE}");
    if cfg!(any(feature = "vendored", feature = "gh-release")) || env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
    let oldest = dotted(OLDEST_VERSION);
    if let Some(directory) = env::var_os(OVERRIDE).map(PathBuf::from).or_else(in_checkout).or_else(in_python) {
        match version_in(&directory).filter(|version| *version < OLDEST_VERSION).map(dotted) {
            Some(old) => refuse(&format!("{} holds Z3 {old}, but {oldest} or later is needed", directory.display())),
            None => link_from(&directory)?,
        }
    } else if pkg_config::Config::new().atleast_version(&oldest).cargo_metadata(false).probe("z3").is_err() {
        refuse(&format!("no Z3 {oldest} or later was found"));
    }
    Ok(())
}

fn refuse(why: &str) {
    println!("cargo::error={why}. Do one of these, then build again:");
    println!("cargo::error=- in a checkout, run `python3 scripts/fetch_z3.py`");
    println!("cargo::error=- run `python3 -m pip install --upgrade z3-solver`");
    println!("cargo::error=- set {OVERRIDE} to a folder that holds the Z3 library");
    println!("cargo::error=- enable the feature `gh-release` to download Z3, or `vendored` to compile it");
}

fn dotted([major, minor, patch]: [c_uint; 3]) -> String {
    format!("{major}.{minor}.{patch}")
}

/// `None` if the library cannot be loaded, as when it is static or made for another machine.
fn version_in(directory: &Path) -> Option<[c_uint; 3]> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint, *mut c_uint);
    let [mut major, mut minor, mut patch, mut revision] = [0; 4];
    // SAFETY: this is the library that will be linked, and `z3_api.h` gives the function this signature.
    unsafe {
        let library = libloading::Library::new(directory.join(libloading::library_filename("z3"))).ok()?;
        library.get::<GetVersion>(b"Z3_get_version").ok()?(&mut major, &mut minor, &mut patch, &mut revision);
    }
    Some([major, minor, patch])
}

/// Where `scripts/fetch_z3.py` puts the library.
fn in_checkout() -> Option<PathBuf> {
    Path::new("../.z3/lib").canonicalize().ok()
}

/// The library in the `z3-solver` package.
fn in_python() -> Option<PathBuf> {
    let script = "import importlib.util as u; print(u.find_spec('z3').submodule_search_locations[0])";
    let output = Command::new("python3").args(["-c", script]).output().ok().filter(|output| output.status.success())?;
    Path::new(String::from_utf8(output.stdout).ok()?.trim_end()).join("lib").canonicalize().ok()
}

/// Links a copy in the target folder. Cargo searches there before the system's folders, which may hold an old Z3, and
/// lets every test and program that it runs load libraries from there.
fn link_from(directory: &Path) -> io::Result<()> {
    let copy = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let mut found = false;
    for entry in fs::read_dir(directory).into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("libz3.") {
            fs::copy(entry.path(), copy.join(entry.file_name()))?;
            println!("cargo::rerun-if-changed={}", entry.path().display());
            found = true;
        }
    }
    if !found {
        refuse(&format!("there is no Z3 library in {}", directory.display()));
    }
    println!("cargo::rustc-link-search=native={}", copy.display());
    println!("cargo::metadata=directory={}", directory.canonicalize().as_deref().unwrap_or(directory).display());
    Ok(())
}
