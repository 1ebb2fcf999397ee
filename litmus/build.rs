//! Rebuilds the embedded catalogue when a test is added.

fn main() {
    println!("cargo::rerun-if-changed=catalogue");
}
