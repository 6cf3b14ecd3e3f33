use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Automaton;

/// `finished`, `unfinished` or `refused` after calls such as `open more:true !`, where `!` is an exception.
fn after(protocol: &str, calls: &str) -> &'static str {
    let automaton = Automaton::compile(protocol).unwrap();
    let end = calls.split_whitespace().try_fold(Automaton::START, |state, call| {
        let (method, result) = call.split_once(':').unwrap_or((call, ""));
        match method {
            "!" => Some(automaton.after_exception(state)),
            _ if !automaton.restricts(method) => Some(state),
            _ => automaton.call(state, method)?.after(result),
        }
    });
    end.map_or("refused", |state| if automaton.is_finished(state) { "finished" } else { "unfinished" })
}

#[test]
fn each_term_steps_as_it_should() {
    let log = "{open; rec X. {write; X close; end}}";
    let both = "({a; end} | {b; end}); {c; end}";
    let upload = "(try {stage; {publish; end}} except {discard; end}); {archive; end}";
    for (protocol, calls, expected) in [
        (log, "open write write close", "finished"),
        (log, "open write", "unfinished"),
        (log, "open close write", "refused"),
        (log, "open other", "refused"),
        (log, "open ! close", "finished"),
        (both, "b a c", "finished"),
        (both, "a c", "refused"),
        ("{a; end} | {b; end}; {c; end}", "b c a", "finished"),
        ("{a; {b; end}} | {a; {c; end}}", "a c", "refused"),
        ("rec X. {more; [{take; X}, end]}", "more:true take more:false", "finished"),
        ("{ask; <YES: {go; end} NO: end>}; {leave; end}", "ask:NO leave", "finished"),
        ("{ask; <YES: end>}", "ask:NO", "refused"),
        (upload, "stage publish archive", "finished"),
        (upload, "stage publish ! discard archive", "finished"),
        (upload, "stage ! publish", "refused"),
        ("rec X. try {send; X stop; end} except {reset; X}", "send send ! reset stop", "finished"),
        ("rec X. {a; end}; X", "a a a", "unfinished"),
        ("{receive; {tryLock; {ending; {end; end}}}}", "receive tryLock ending end", "finished"),
        ("partial rec X. {a, b; X end}", "a other b", "finished"),
    ] {
        assert_eq!(after(protocol, calls), expected, "{protocol} after {calls}");
    }
}

#[test]
fn a_fault_has_its_column() {
    for (protocol, message) in [
        ("", "column 1: expected a term, but the protocol ends"),
        ("{a; end\r\n", "column 8: expected a method or `}`, but the protocol ends"),
        ("{a end}", "column 4: expected `;`, not `end`"),
        ("{é; X}", "column 5: no `rec` binds the variable X"),
        ("{a; end\n a; end}", "line 2, column 2: a is named twice"),
        ("{a; <A: end A: end>}", "column 13: A is named twice"),
        ("{a; [end]}", "column 9: expected `,`, not `]`"),
        ("end end", "column 5: expected the end of the protocol, not `end`"),
        ("rec X. X", "column 8: the variable X is unguarded: no call comes before it"),
        ("{a; rec X. {b; end} | X}", "column 23: the variable X is unguarded: no call comes before it"),
        ("rec X. {a; end end}; X", "column 22: the variable X is unguarded: no call comes before it"),
        ("rec X. {a; X; {b; end} c; end}", "column 1: the protocol is too large: the limit is 10000 states"),
    ] {
        assert_eq!(Automaton::compile(protocol).unwrap_err().to_string(), message, "{protocol}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(Automaton::compile(&"(".repeat(100_000)).unwrap_err().column, 1001);
}

#[test]
fn a_short_text_cannot_stand_for_a_huge_automaton() {
    let listed = |count, item: fn(u32) -> String| String::from_iter((0..count).map(item));
    let choice = |count| {
        let (names, arms) = (listed(count, |n| format!("m{n},")), listed(count, |n| format!("R{n}:end ")));
        format!("{{{names}m; <{arms}>}}")
    };
    for (protocol, problem) in [
        (choice(30_000), "the protocol has more than 2000000 transitions"),
        (choice(300) + &"| {a; {b; end}}".repeat(99), "the protocol is too large: the limit is 10000 states"),
        (format!("{{{}; end}}", "m".repeat(1001)), "a name is longer than 1000 bytes"),
    ] {
        assert_eq!(Automaton::compile(&protocol).unwrap_err().problem, problem);
    }
}

#[test]
fn a_state_is_spelled_as_what_is_left() {
    let automaton = Automaton::compile("{open; rec X. {more; [{take; X}, end]}}").unwrap();
    assert_eq!(automaton.spell(2), "{take; rec X. {more; [{take; X}, end]}}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_tokens_compile_or_are_refused(text in r"(\{a; |\{b; \[|\}|\]|, |end |rec X\. |X |; |\| |try |except |\(|\)){0,12}") {
        match Automaton::compile(&text) {
            Ok(automaton) => prop_assert_eq!(automaton.reachable(&[0]).len(), automaton.states().count()),
            Err(fault) => prop_assert!(fault.column <= text.len() + 1),
        }
    }
}
