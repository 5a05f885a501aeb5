//! Tells cargo about the embedded cases, since `include_dir!` cannot.

fn main() {
    println!("cargo::rerun-if-changed=fixtures/conformance");
}
