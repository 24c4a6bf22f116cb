//! Prints every command and flag, one a line, for `scripts/surface`.

use clap::{Arg, ArgAction};

fn main() {
    let mut root = curvefold_cli::command();
    root.build();
    let mut lines = Vec::new();
    for command in root.get_subcommands().chain([&root]) {
        let name = command.get_bin_name().unwrap_or(command.get_name());
        lines.push(name.to_owned());
        lines.extend(command.get_all_aliases().map(|alias| format!("{name} alias {alias}")));
        lines.extend(command.get_arguments().map(|arg| format!("{name} {}", describe(arg))));
    }
    lines.sort();
    println!("{}", lines.join("\n"));
}

fn describe(arg: &Arg) -> String {
    let takes_values = arg.get_action().takes_values();
    let mut values = arg.get_possible_values();
    // A hidden value is there only to be refused with a better message.
    values.retain(|value| !value.is_hide_set());
    let values: Vec<_> = values.iter().flat_map(|value| value.get_name_and_aliases()).collect();
    let parts = [
        arg.get_index().map(|index| format!("#{index}")),
        Some(arg.to_string()),
        arg.get_short().map(|short| format!("-{short}")),
        arg.get_all_aliases().map(|aliases| format!("alias={}", aliases.join("|"))),
        arg.is_required_set().then(|| "required".into()),
        matches!(arg.get_action(), ArgAction::Append).then(|| "repeats".into()),
        arg.get_value_delimiter().map(|delimiter| format!("split={delimiter}")),
        (takes_values && !values.is_empty()).then(|| format!("values={}", values.join("|"))),
        default(arg).filter(|_| takes_values).map(|default| format!("default={default}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A default that depends on other flags or on the data is stated only in the help.
fn default(arg: &Arg) -> Option<String> {
    if let Some(value) = arg.get_default_values().first() {
        return Some(value.to_string_lossy().into());
    }
    let help = arg.get_help()?.to_string();
    Some(help.split_once("[default: ")?.1.rsplit_once(']')?.0.into())
}
