//! Prints each public item of the crate that a file of rustdoc's JSON describes.

use std::collections::HashSet;

/// Traits that the compiler implements for its own use, and which change with its version.
const UNSTABLE: [&str; 4] = ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args_os().nth(1).ok_or("give the path of rustdoc's JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .include_function_parameter_names(true)
        .build()?;
    let trait_impls = api.items().filter(|item| item.to_string().contains(" for "));
    let trait_impls: HashSet<_> = trait_impls.map(|item| item.id()).collect();

    for item in api.items() {
        let line = item.to_string();
        let follows_from_trait = line.starts_with("pub fn")
            && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent));
        let is_unstable = UNSTABLE.iter().any(|name| line.contains(&format!("::{name} for ")));
        if !follows_from_trait && !is_unstable {
            println!("{line}");
        }
    }
    Ok(())
}
