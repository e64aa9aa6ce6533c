//! Generates the C header into the build folder. A test compares it with the committed `include/sinew.h`.
//! Also sets how the shared library is linked.

use std::path::PathBuf;

fn main() {
    generate_header();
    set_link_options();
}

fn set_link_options() {
    let option = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // It stays mapped, since threads that have run its code may end after a host unloads it.
        Ok("linux") => "-z,nodelete",
        // Or plug-ins would look for it where it was built.
        Ok("macos") => "-install_name,@rpath/libsinew.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{option}");
}

fn generate_header() {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let mut config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    config.after_includes = Some(format!("\n#define SINEW_VERSION \"{}\"", env!("CARGO_PKG_VERSION")));
    let header = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    header.expect("src/ffi can be expressed in C").write_to_file(out.join("sinew.h"));
}
