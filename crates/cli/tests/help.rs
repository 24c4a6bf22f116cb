//! What every command offers a new user: an example, a suggestion and completion.

mod common;

use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};

/// The commands that `--help` lists.
fn commands() -> Vec<String> {
    let help = output(&mut curvefold("--help"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let entries =
        listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = entries.filter_map(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|&name| name != "help").map(String::from).collect();
    assert!(names.len() >= 9, "{names:?}");
    names
}

#[test]
fn every_command_has_help_with_an_example() {
    for command in commands() {
        let help = output(&mut curvefold(&format!("{command} --help")));
        let (_, examples) = help.split_once("\nExample").expect(&command);
        assert_mentions(examples, &[&format!("curvefold {command} ")]);
    }
}

#[test]
fn every_shell_completes_every_command() {
    let commands = commands();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = output(&mut curvefold(&format!("completions {shell}")));
        assert_mentions(&script, &commands.iter().map(String::as_str).collect::<Vec<_>>());
        assert_mentions(&script, &["row-group-size"]);
    }
    assert_mentions(&refusal(&mut curvefold("completions cmd"), 2), &["bash"]);
}

#[test]
fn a_misspelt_column_gets_a_suggestion() {
    let folder = tempfile::tempdir().unwrap();
    let command = |arguments: &str| {
        let mut command = curvefold(arguments);
        command.current_dir(&folder);
        command
    };
    let airports = std::fs::read_to_string(AIRPORTS).unwrap();
    let first_rows: String = airports.split_inclusive('\n').take(9).collect();
    std::fs::write(folder.path().join("in.csv"), first_rows).unwrap();
    output(&mut command("sort in.csv --by iata -o in.parquet"));
    output(&mut command("sort in.csv --by iata -o in.arrow"));

    let mut mistakes = vec![
        "score in.parquet --by lattitude".to_owned(),
        "sort in.csv --by iata --type lattitude=number -o -".to_owned(),
        "encode in.csv --by longitude --type lattitude=number -o out.parquet --bounds auto"
            .to_owned(),
    ];
    for file in ["in.csv", "in.parquet", "in.arrow"] {
        mistakes.extend([
            format!("encode {file} --by longitude,lattitude"),
            format!("encode {file} --by longitude,lattitude --bounds auto"),
            format!("decode {file} --into x,y --column lattitude"),
            format!("sort {file} --by longitude,lattitude -o -"),
        ]);
    }
    for mistake in mistakes {
        assert_mentions(&refusal(&mut command(&mistake), 1), &["did you mean \"latitude\"?"]);
    }
}
