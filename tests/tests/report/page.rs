//! Clicks and types through each view of the page.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use wiretap_tests::{Outcome, Program, Run, Sandbox, marked_line, source_file};

use crate::browser::Browser;
use crate::{DINERS, MARKUP, deadlocked};

const PAGE: &str = "_wiretap/report.html";

/// One test, since a browser takes long to start.
#[test]
fn every_view_works_by_mouse_and_keyboard() -> Result<()> {
    let sandbox = deadlocked()?;
    sandbox.tools(&["report"]).succeed()?;
    ensure!(sandbox.path(PAGE).metadata()?.permissions().mode() & 0o077 == 0, "others can read the page");
    let browser = &mut Browser::start(&sandbox)?;
    browser.open(&sandbox.path(PAGE))?;

    summary(browser)?;
    timeline(browser)?;
    call_tree(browser)?;
    methods(browser)?;
    findings(browser, &sandbox)?;
    ensure!(browser.eval("document.querySelectorAll('img:not(.drawing), .source b').length")? == 0);
    parts_without_data(browser, &sandbox)?;
    predicted_race(browser, &sandbox)
}

fn summary(browser: &mut Browser) -> Result<()> {
    browser.require("header", &["Diners", "deadlocked"])?;
    browser.require(
        "#view-summary",
        &[&format!("IllegalStateException: {MARKUP}"), "--stop-at failure", "OpenJDK"],
    )?;
    let background = "getComputedStyle(document.body).backgroundColor";
    let before = browser.eval(background)?;
    browser.click("#theme", "")?;
    ensure!(browser.eval(background)? != before, "the theme did not change");
    Ok(())
}

fn timeline(browser: &mut Browser) -> Result<()> {
    browser.click("#tab-timeline", "")?;
    browser.click(".marks button", "Deadlock: ada")?;
    browser.require("#span", &["ada: blocked", &format!("Diners.java:{}", marked_line(DINERS, "waits")?)])?;
    browser.click(".marks button", "Uncaught")?;
    browser.require("#span", &[&format!("{MARKUP}: running"), "IllegalStateException"])?;

    let (whole, picture) = (browser.text("#range")?, "document.querySelector('#lanes canvas').toDataURL()");
    let before = browser.eval(picture)?;
    browser.click("#zoom-in", "")?;
    ensure!(browser.text("#range")? != whole && browser.eval(picture)? != before, "zooming changed nothing");
    browser.click("#lanes", "")?;
    browser.press(&["0", "ArrowUp", "ArrowUp", "ArrowUp"])?;
    browser.require("#range", &[&whole])?;
    browser.require("#span", &["main: "])?;
    browser.require("#view-timeline", &["Monitors passed between threads 3 times"])
}

fn call_tree(browser: &mut Browser) -> Result<()> {
    browser.click("#tab-timeline", "")?;
    browser.press(&["ArrowRight", "Tab", "Tab", "Tab", "ArrowDown"])?;
    ensure!(
        browser.eval("document.activeElement.id")? == "flame"
            && !browser.text("#frame")?.contains("all threads")
    );
    browser.click("#flame .frame", "Diners.main")?;
    browser.click("#flame .frame", "Diners.eat")?;
    browser.require("#frame", &["Diners.eat(Object, Object)", "entered 1 time "])?;
    ensure!(!browser.text("#flame")?.contains("ada"), "a click did not zoom");
    browser.press(&["Escape"])?;
    browser.require("#flame", &["main"])?;
    browser.type_in("#view-calls input", "diners")?;
    browser.require("#matched", &["% of the events"])
}

fn methods(browser: &mut Browser) -> Result<()> {
    browser.click("#tab-methods", "")?;
    browser.require("#view-methods", &["7 of 9 methods reached", "dine(Object, Object)\n2 entries"])?;
    browser.type_in("#view-methods input", "bill")?;
    browser.require("#packages", &["payTheBill()\nnever entered"])?;
    ensure!(!browser.text("#packages")?.contains("dine("), "the search hid nothing");
    Ok(())
}

fn findings(browser: &mut Browser, sandbox: &Sandbox) -> Result<()> {
    browser.click("#tab-findings", "")?;
    browser.require(".finding", &["ada", "bob", "synchronized (first) {", "// waits <b>for ever</b>"])?;
    let columns = "new Set([...document.querySelector('.finding').querySelectorAll('.at-fault')].map((it) => it.offsetLeft)).size";
    ensure!(browser.eval(columns)? == 2, "the threads are not side by side");

    browser.require("#view-findings", &["Deadlock on java.lang.Object#"])?;

    sandbox.tools(&["report", "--analyses", "none", "--out", "plain.html"]).succeed()?;
    browser.open(&sandbox.path("plain.html"))?;
    browser.click("#tab-findings", "")?;
    browser.require("#view-findings", &["which bob holds", "Not run", "wiretap-tools bugs _wiretap"])?;
    let stopped = run_the_findings_command(browser, sandbox)?;
    stopped.require_mention_of(&[&format!("Diners.java:{}", marked_line(DINERS, "waits")?)])
}

fn predicted_race(browser: &mut Browser, sandbox: &Sandbox) -> Result<()> {
    sandbox.traced("outfolder=race", &Program::named(sandbox.jdk, "report/Unguarded")?).succeed()?;
    let sources = source_file("report");
    sandbox.tools(&["report", "race", "--source-path"]).arg(sources).succeed()?;
    browser.open(&sandbox.path("race/report.html"))?;
    browser.click("a.entry", "Data race on Unguarded.stock")?;
    browser.require(".finding", &["predicted", "writes Unguarded.stock", "stock = 1;", "seen = stock;"])?;
    run_the_findings_command(browser, sandbox)?.require_mention_of(&["Unguarded.java"])
}

fn run_the_findings_command(browser: &mut Browser, sandbox: &Sandbox) -> Result<Outcome> {
    sandbox.run_tools(browser.text(".finding .command code")?.trim_start_matches("wiretap-tools"), 0)
}

fn parts_without_data(browser: &mut Browser, sandbox: &Sandbox) -> Result<()> {
    sandbox.traced("recorder=ReachableMethods", &Program::named(sandbox.jdk, "TwoThreads")?).succeed()?;
    ensure!(!sandbox.path(PAGE).exists(), "a new run left the old one's page");
    fs::write(sandbox.path(PAGE), "mine")?;
    sandbox.run_without_effects(sandbox.tools(&["report"]))?.with_status(2)?;

    sandbox.tools(&["report", "--out", "tables.html"]).succeed()?;
    browser.open(&sandbox.path("tables.html"))?;
    for view in ["summary", "timeline", "calls"] {
        browser.click(&format!("#tab-{view}"), "")?;
        browser.require(&format!("#view-{view}"), &["no history", "wiretap-tools record"])?;
    }
    browser.click("#tab-methods", "")?;
    browser.require("#packages", &["main(String[])\nreached"])
}
