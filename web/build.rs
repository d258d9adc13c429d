//! Lists `static/examples/*.sil`, so that adding an example takes only its file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("../static/examples");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some(name) = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".sil"))
        {
            entries.push(format!("({name:?}, include_str!({path:?})),"));
        }
    }
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR").unwrap()).join("examples.rs");
    fs::write(list, format!("&[{}]", entries.concat()))
}
