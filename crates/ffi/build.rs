//! Gives the shared library the name under which `cargo xtask install` puts it. The number is the ABI version.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libgruntle.so.1"),
        Ok("macos") => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libgruntle.1.dylib"),
        _ => {}
    }
}
