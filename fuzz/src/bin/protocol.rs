//! Any text either gives an error, or an automaton whose states can be spelled and drawn.

#![no_main]

use wiretap_fuzz::fuzz_target;
use wiretap_protocols::Automaton;

fuzz_target!(|text: &str| {
    let Ok(automaton) = Automaton::compile(text) else { return };
    assert_eq!(automaton.reachable(&[Automaton::START]).len(), automaton.states().count());
    automaton.spell(Automaton::START);
    automaton.to_dot();
});
