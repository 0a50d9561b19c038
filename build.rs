//! Lets the binary find Z3: in `../lib`, as in a release archive, or else where it was when the binary was built.
//! Also compiles the server's gRPC messages.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "server")]
    compile_messages().expect("the server's .proto file compiles");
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

#[cfg(feature = "server")]
fn compile_messages() -> Result<(), Box<dyn std::error::Error>> {
    const FOLDER: &str = "src/bin/bmc/server";
    println!("cargo::rerun-if-changed={FOLDER}/cmdExecutor.proto");
    let mut compiler = protox::Compiler::new([FOLDER])?;
    compiler.open_file("cmdExecutor.proto")?;
    let descriptors = std::path::Path::new(&env::var("OUT_DIR")?).join("descriptors.bin");
    std::fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    Ok(prost_build::compile_fds(compiler.file_descriptor_set())?)
}
