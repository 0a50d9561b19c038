//! Lets the binary find Z3: in `../lib`, as in a release archive, or else where it was when the binary was built.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let Ok(directory) = env::var("DEP_BMC_Z3_DIRECTORY") else { return };
    let origin = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => return,
        Ok("macos") => "@executable_path",
        _ => "$ORIGIN",
    };
    for path in [format!("{origin}/../lib"), directory] {
        // `-Wl,` would split a path at its commas.
        for argument in ["-Xlinker", "-rpath", "-Xlinker", &path] {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
}
