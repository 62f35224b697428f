//! Gives the library on macOS a name that does not depend on where it was built.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Otherwise a program that links it would look for it under the path of the build's own `target` folder.
    if std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libdoorstep_ffi.dylib");
    }
}
