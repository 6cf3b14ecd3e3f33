//! What the objects of JUnit 3, JUnit 4, the JUnit Platform and TestNG say about a test.

use wiretap_history::TestState::{self, Failed, Passed, Skipped, Started};

use crate::agent;
use crate::jvm::{Env, Object};

/// One thing that a framework says about a test.
pub struct Report<'e> {
    pub name: String,
    pub step: Step,
    pub thrown: Option<Object<'e>>,
}

/// JUnit 3 and 4 report a start, any number of failures, and an end that says nothing. The others are plain.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Is(TestState),
    Opens,
    Becomes(TestState),
    Closes,
}

fn field<'e>(env: Env<'e>, object: Object, name: &str) -> Option<Object<'e>> {
    agent().jvmti.object_field(env, object, name)
}

fn text(env: Env, object: Object, name: &str) -> Option<String> {
    agent().jvmti.string_field(env, object, name)
}

/// The name of the enum constant in a field.
fn constant(env: Env, object: Object, name: &str) -> Option<String> {
    text(env, field(env, object, name)?, "name")
}

/// The object's class, as Java spells it.
pub fn class_of(env: Env, object: Object) -> String {
    java_name(env.class_of(object))
}

fn java_name(class: Object) -> String {
    agent().jvmti.class_name(class).replace('/', ".")
}

/// The message that an exception was made with. Its `getMessage` may be the program's own code.
pub fn message(env: Env, thrown: Object) -> Option<String> {
    let given = text(env, thrown, "detailMessage").filter(|message| !message.is_empty());
    // JUnit's failed comparisons and assumptions keep their text in fields of their own.
    let Some((expected, actual)) = text(env, thrown, "fExpected").zip(text(env, thrown, "fActual")) else {
        return given.or_else(|| text(env, thrown, "fAssumption"));
    };
    let prefix = given.map(|given| given + " ").unwrap_or_default();
    Some(format!("{prefix}expected:<{expected}> but was:<{actual}>"))
}

/// Reads a `junit.framework.Test`.
pub fn junit3<'e>(env: Env<'e>, test: Object, step: Step, thrown: Option<Object<'e>>) -> Option<Report<'e>> {
    let method = text(env, test, "fName").map(|method| format!("#{method}")).unwrap_or_default();
    Some(Report { name: class_of(env, test) + &method, step, thrown })
}

/// Reads a `Description`, whose name is `method(class)` unless it describes a whole class.
pub fn junit4<'e>(env: Env<'e>, description: Object, step: Step) -> Option<Report<'e>> {
    let shown = text(env, description, "fDisplayName")?;
    let parts = shown.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let name = parts.map(|(method, class)| format!("{class}#{method}")).unwrap_or(shown);
    Some(Report { name, step, thrown: None })
}

/// Reads a `Failure`.
pub fn junit4_failure<'e>(env: Env<'e>, failure: Object, state: TestState) -> Option<Report<'e>> {
    let report = junit4(env, field(env, failure, "fDescription")?, Step::Becomes(state))?;
    Some(Report { thrown: field(env, failure, "fThrownException"), ..report })
}

/// Reads a `TestIdentifier`. A container is of interest only when it keeps its tests from running.
fn platform<'e>(
    env: Env<'e>,
    test: Object,
    state: TestState,
    thrown: Option<Object<'e>>,
) -> Option<Report<'e>> {
    if matches!(state, Started | Passed) && constant(env, test, "type")? == "CONTAINER" {
        return None;
    }
    let own = text(env, test, "legacyReportingName").or_else(|| text(env, test, "displayName"))?;
    let name = match field(env, test, "source").and_then(|source| text(env, source, "className")) {
        Some(class) if class != own => format!("{class}#{}", own.replacen("()", "", 1)),
        _ => own,
    };
    Some(Report { name, step: Step::Is(state), thrown })
}

pub fn platform_start<'e>(env: Env<'e>, test: Object) -> Option<Report<'e>> {
    platform(env, test, Started, None)
}

pub fn platform_skip<'e>(env: Env<'e>, test: Object) -> Option<Report<'e>> {
    platform(env, test, Skipped, None)
}

/// Reads a `TestExecutionResult` too.
pub fn platform_end<'e>(env: Env<'e>, test: Object, result: Object) -> Option<Report<'e>> {
    let state = match constant(env, result, "status")?.as_str() {
        "SUCCESSFUL" => Passed,
        "ABORTED" => Skipped,
        _ => Failed,
    };
    platform(env, test, state, field(env, result, "throwable"))
}

/// Reads an `ITestResult`.
pub fn testng<'e>(env: Env<'e>, result: Object) -> Option<Report<'e>> {
    const SUCCESS: i32 = 1;
    const FAILURE: i32 = 2;
    const SKIP: i32 = 3;
    const TOLERATED_FAILURE: i32 = 4;
    const STARTED: i32 = 16;
    let state = match agent().jvmti.int_field(env, result, "m_status")? {
        SUCCESS | TOLERATED_FAILURE => Passed,
        FAILURE => Failed,
        SKIP => Skipped,
        STARTED => Started,
        _ => return None,
    };
    // The result's own names come second, since a test's `toString` may change them as it runs.
    let method = field(env, result, "m_method")?;
    let class = field(env, method, "m_testClass").and_then(|class| field(env, class, "m_testClass"));
    let class = class.map(java_name).or_else(|| text(env, result, "m_instanceName"))?;
    let method = text(env, method, "m_methodName").or_else(|| text(env, result, "m_name"))?;
    // A test that expects an exception passes with one.
    let thrown = field(env, result, "m_throwable").filter(|_| matches!(state, Failed | Skipped));
    Some(Report { name: format!("{class}#{method}"), step: Step::Is(state), thrown })
}

/// Reads the result of a `@Before...` or `@After...` method, which is of interest only if it failed.
pub fn testng_fixture<'e>(env: Env<'e>, result: Object) -> Option<Report<'e>> {
    testng(env, result).filter(|report| report.step == Step::Is(Failed))
}
