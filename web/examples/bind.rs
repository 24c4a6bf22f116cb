//! `bind MODULE FOLDER` writes a WebAssembly module to a folder, with the JavaScript that loads it.
//!
//! It is an example, as `cargo install --git` gives up on a repository with a second binary.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder] = Vec::from_iter(env::args_os().skip(1))
        .try_into()
        .map_err(|_| "usage: bind MODULE FOLDER")?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("curvefold").omit_default_module_path(false);
    bindgen.remove_name_section(true).typescript(true);
    Ok(bindgen.web(true)?.generate(folder)?)
}
