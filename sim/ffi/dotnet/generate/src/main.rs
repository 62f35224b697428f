//! Writes the C# declarations of every exported function, structure and constant to the file that is its argument.
//!
//! After a change to `doorstep-ffi`, run `cargo run ../Doorstep/Bindings.g.cs` in this folder.

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args_os().nth(1).ok_or("usage: doorstep-dotnet-bindings OUTPUT.cs")?;
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../src"))?;
    let mut sources = folder.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    sources.sort();
    sources
        .iter()
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .csharp_namespace("Doorstep")
        .csharp_class_name("Native")
        .csharp_dll_name("doorstep_ffi")
        .csharp_generate_const_filter(|name| name.starts_with("DOORSTEP_"))
        .generate_csharp_file(&output)?;

    // As records, the structures compare by value without reflection. One with an array in it cannot be a record.
    let text = fs::read_to_string(&output)?;
    let mut parts = text.split("unsafe partial struct ");
    let mut rewritten = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let has_array = part.split('}').next().is_some_and(|fields| fields.contains("public fixed "));
        rewritten += if has_array { "unsafe partial struct " } else { "unsafe partial record struct " };
        rewritten += part;
    }
    Ok(fs::write(&output, rewritten.trim_end().to_owned() + "\n")?)
}
