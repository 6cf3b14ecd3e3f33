//! `libwiretap.so`: the agent, with only the recorders that ship with it.

wiretap_agent::library!();
