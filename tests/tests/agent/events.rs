//! The events themselves, on every JDK, with threads serial and parallel.

use std::collections::HashSet;

use anyhow::Result;
use wiretap_tests::{Jdk, Program, Recorder, Run, Sandbox};

/// Gives `check` the lines of `parse` for each way to record the program, from the kind onwards.
fn for_each_history(name: &str, check: impl Fn(&[String])) -> Result<()> {
    for jdk in Jdk::all() {
        let (sandbox, mut program) = (Sandbox::new(jdk)?, Program::named(jdk, name)?);
        for (recorder, compact) in
            [(Recorder::History, false), (Recorder::HistoryParallel, false), (Recorder::History, true)]
        {
            if compact && jdk.release < 25 {
                continue;
            }
            program.jvm_options.extend(compact.then(|| "-XX:+UseCompactObjectHeaders".into()));
            eprintln!("JDK {}, {recorder}, {:?}", jdk.release, program.jvm_options);
            sandbox.traced(recorder.options(), &program).succeed()?;
            let fields_before_kind = if recorder == Recorder::History { 2 } else { 1 };
            let from_kind =
                |line: &str| line.splitn(fields_before_kind + 1, ' ').last().unwrap_or_default().to_owned();
            check(&sandbox.tools(&["parse"]).succeed()?.stdout.lines().map(from_kind).collect::<Vec<_>>());
        }
    }
    Ok(())
}

/// The events between a method's entry and its end, without calls, places and lock orders.
fn inside<'a>(lines: &'a [String], method: &str) -> Vec<&'a str> {
    let is_in = |kind: &str, line: &str| line.starts_with(kind) && line.contains(&format!(" at {method}:"));
    let body = lines.iter().skip_while(|line| !is_in("enter", line)).skip(1);
    body.take_while(|line| !is_in("exit", line) && !is_in("unwind", line))
        .filter(|line| !line.starts_with("call ") && !line.starts_with("return "))
        .filter_map(|line| line.split(" at ").next()?.split(" order ").next())
        .collect()
}

#[test]
fn each_instruction_reports_what_it_did() -> Result<()> {
    for_each_history("Probed", |lines| {
        assert_eq!(
            inside(lines, "Probed.fields"),
            [
                "write-field #2 volatile Probed$Base.inherited:J = -9223372036854775808",
                "write-field Probed.wide:D = -0.0",
                r"write-field #1 Probed.letter:C = '\uffff'",
                "write-field #1 Probed.real:F = NaN(0xffc00123)",
                "write-field #1 Probed.link:Ljava/lang/Object; = #2",
                "read-field #2 volatile Probed$Base.inherited:J = -9223372036854775808",
                r"read-field #1 Probed.letter:C = '\uffff'",
                "read-field #1 Probed.link:Ljava/lang/Object; = #2",
                "branch taken true",
                "read-field Probed.wide:D = -0.0",
                "write-field Probed.wide:D = -9.22337203685471e18",
            ]
        );
        assert_eq!(
            inside(lines, "Probed.elements"),
            [
                "allocate #3 [B length 1",
                "write-element #3[0] = -128",
                "allocate #4 [J length 2",
                "read-element #3[0] = -128",
                "write-element #4[0] = -128",
                "write-element #4[1] = 9223372036854775807",
                "allocate #5 [[Ljava/lang/Object; length 2",
                "read-element #5[1] = #6",
                "write-element #6[2] = #4",
            ]
        );
        // The compiler jumps when a condition is false.
        let conditions = [false, true, true, false, false, true, true, false, false, true, false];
        let mut branches = conditions.map(|holds| format!("branch taken {}", !holds)).to_vec();
        branches.push("switch key -2147483648".into());
        assert_eq!(inside(lines, "Probed.branches"), branches);
        assert_eq!(
            inside(lines, "Probed$Inner.<init>"),
            ["write-field #7 Probed$Inner.this$0:LProbed; = #1"]
        );
        assert_eq!(
            inside(lines, "Probed.monitors").join(", "),
            "request #1, acquire #1, request #1, acquire #1, notify-all #1, wait #1, wake #1, release #1, \
             allocate #8 java/lang/IllegalStateException, release #1"
        );
    })
}

#[test]
fn an_object_keeps_its_id_through_locks_hashes_and_collections() -> Result<()> {
    for_each_history("Identities", |lines| {
        let shown = lines
            .iter()
            .filter_map(|line| line.strip_prefix("write-field Identities.shown:Ljava/lang/Object; = "));
        let mut ids: Vec<_> = shown.filter_map(|rest| rest.split(' ').next()).collect();
        // The program shows four objects, six times each.
        assert_eq!(ids.len(), 24);
        ids.sort();
        assert!(ids.chunks(6).all(|same| same.iter().all(|id| *id == same[0])), "{ids:?}");
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), 4, "{ids:?}");
    })
}
