//! The findings of `protocols --history`.

use anyhow::Result;
use wiretap_findings::drawing;
use wiretap_protocols::{Catalogue, Violation};
use wiretap_report::{Finding, Outcome, Step};

use super::analyses::{Found, Subject};
use crate::commands::protocols::{Classes, check_run, load};

pub fn findings(subject: &Subject) -> Result<Found> {
    let catalogue = Classes::of_a_run(subject.jdk_protocols).open(Some(subject.history))?;
    // The check costs a replay.
    if !catalogue.has_any_protocol()? {
        return Ok((
            Outcome::NotRun(
                "No class on the program's class path has a protocol. --jdk-protocols adds some for the JDK."
                    .into(),
            ),
            Vec::new(),
        ));
    }
    let report = check_run(&catalogue, subject.history, subject.expander, false)?;
    let outcome = match &report.unchecked[..] {
        [] => Outcome::Complete,
        [only] => Outcome::Undecided(only.reason.clone()),
        [first, others @ ..] => Outcome::Undecided(format!("{}, and {} more", first.reason, others.len())),
    };
    Ok((outcome, report.violations.iter().map(|violation| finding(violation, &catalogue, subject)).collect()))
}

fn finding(violation: &Violation, catalogue: &Catalogue, subject: &Subject) -> Finding {
    let Violation { class, state, position, .. } = violation;
    let birth = violation.allocation.iter().filter(|_| violation.method.is_some()).map(|frame| Step {
        text: format!("the {class} is made"),
        stack: vec![frame.clone()],
        ..Step::default()
    });
    let (stack, position) = (violation.call_chain.clone(), position.clone());
    let fault = Step { column: 0, text: violation.headline(), stack, position, is_fault: true };
    let loaded = load(catalogue, class).ok();
    let protocol = loaded.and_then(|class| catalogue.protocol(class));
    Finding {
        title: format!("Protocol of {class} broken"),
        status: "recorded".into(),
        description: format!("Its state was {state}, which allows {}.", violation.allowed_calls()),
        columns: vec![format!("thread {}", violation.thread.unwrap_or_default())],
        command: fault
            .position
            .as_ref()
            .map(|at| format!("wiretap-tools replay {} --stop-at {at}", subject.path)),
        steps: birth.chain([fault]).collect(),
        drawing: protocol.and_then(|protocol| drawing::svg(&protocol.to_dot()).ok()),
        ..Finding::default()
    }
}
