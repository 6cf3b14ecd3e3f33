//! Help, completions and the man page all come from the command's definition.

use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

fn subcommands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run("--help").stdout;
    let listed = help
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    listed.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn every_subcommand_has_an_example_and_a_section_of_the_man_page() {
    let sandbox = Sandbox::new();
    let (names, page) = (subcommands(&sandbox), sandbox.run("man"));
    assert!(names.len() > 10, "{names:?}");
    for name in names {
        let help = sandbox.run(&format!("{name} --help"));
        let (_, example) = help.exits(0).stdout.split_once("Example").unwrap_or_default();
        assert!(example.contains(&format!("wiretap-tools {name}")), "{name} has no example");
        page.prints(&format!("\n.SS {name}\n"));
    }
}

#[test]
fn bash_completes_subcommands_and_flags() {
    let sandbox = Sandbox::new();
    let complete = |words: &str| {
        let script = format!(
            r#"source <(./wiretap-tools completions bash)
            COMP_WORDS=(wiretap-tools {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            $(complete -p wiretap-tools | grep -o '_wiretap[^ ]*') wiretap-tools "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        Outcome::of(Command::new("bash").args(["-c", &script]).current_dir(&sandbox.root)).stdout
    };
    assert_eq!([complete("wh"), complete("why --fi")], ["why\n", "--field\n"]);
}
