//! The methods through which test frameworks report, and the probe that goes into each.

use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{ClassFile, Result, Rewriter, Splice, decode_utf8, op};
use wiretap_history::TestState::{Failed, Skipped};

use super::frameworks::{self, Report, Step, junit3, junit4, junit4_failure};
use crate::agent;
use crate::jvm::{Env, Object};
use crate::wiretaps::SHIM;

/// Reads a report out of a method's first two arguments.
type Reader = for<'e> fn(Env<'e>, Object<'e>, Option<Object<'e>>) -> Option<Report<'e>>;

/// A method that reports on a test.
pub struct Hook {
    /// Its class, in each release of the framework.
    classes: &'static [&'static str],
    method: &'static str,
    pub read: Reader,
}

const JUNIT_3: &[&str] = &["junit/framework/TestResult"];
const JUNIT_4: &[&str] = &["org/junit/runner/notification/RunNotifier"];
const PLATFORM: &[&str] = &[
    "org/junit/platform/launcher/core/CompositeTestExecutionListener",
    "org/junit/platform/launcher/core/TestExecutionListenerRegistry$CompositeTestExecutionListener",
];
const TESTNG: &[&str] = &["org/testng/internal/Invoker", "org/testng/internal/TestListenerHelper"];

const fn hook(classes: &'static [&'static str], method: &'static str, read: Reader) -> Hook {
    Hook { classes, method, read }
}

pub const HOOKS: &[Hook] = &[
    hook(JUNIT_3, "startTest", |env, test, _| junit3(env, test, Step::Opens, None)),
    hook(JUNIT_3, "addError", |env, test, thrown| junit3(env, test, Step::Becomes(Failed), thrown)),
    hook(JUNIT_3, "addFailure", |env, test, thrown| junit3(env, test, Step::Becomes(Failed), thrown)),
    hook(JUNIT_3, "endTest", |env, test, _| junit3(env, test, Step::Closes, None)),
    hook(JUNIT_4, "fireTestStarted", |env, test, _| junit4(env, test, Step::Opens)),
    hook(JUNIT_4, "fireTestFailure", |env, failure, _| junit4_failure(env, failure, Failed)),
    hook(JUNIT_4, "fireTestAssumptionFailed", |env, failure, _| junit4_failure(env, failure, Skipped)),
    hook(JUNIT_4, "fireTestIgnored", |env, test, _| junit4(env, test, Step::Becomes(Skipped))),
    hook(JUNIT_4, "fireTestFinished", |env, test, _| junit4(env, test, Step::Closes)),
    // The platform's vintage engine repeats a class's failure from inside these two.
    hook(JUNIT_4, "fireTestSuiteFinished", |_, _, _| None),
    hook(JUNIT_4, "fireTestRunFinished", |_, _, _| None),
    hook(PLATFORM, "executionStarted", |env, test, _| frameworks::platform_start(env, test)),
    hook(PLATFORM, "executionSkipped", |env, test, _| frameworks::platform_skip(env, test)),
    hook(PLATFORM, "executionFinished", |env, test, result| frameworks::platform_end(env, test, result?)),
    hook(TESTNG, "runTestListeners", |env, result, _| frameworks::testng(env, result)),
    hook(TESTNG, "runConfigurationListeners", |env, result, _| frameworks::testng_fixture(env, result)),
    hook(TESTNG, "runPostConfigurationListeners", |env, result, _| frameworks::testng_fixture(env, result)),
];

/// How far down the stack one framework's report may lie when it reaches another.
const RELAY_DEPTH: usize = 40;

fn hook_number(class: &str, method: &str) -> Option<usize> {
    HOOKS.iter().position(|hook| hook.method == method && hook.classes.contains(&class))
}

/// Whether the class of this name has hooks.
pub fn belong_in(class: &[u8]) -> bool {
    HOOKS.iter().flat_map(|hook| hook.classes).any(|name| name.as_bytes() == class)
}

/// The class with a probe at the start of each hook.
pub fn add(class: &[u8]) -> Result<Vec<u8>> {
    let file = ClassFile::parse(class)?;
    let mut rewriter = Rewriter::new(&file);
    let probe = rewriter.method_ref(SHIM, b"testEvent", b"(Ljava/lang/Object;Ljava/lang/Object;I)V")?;
    for (index, method) in file.methods.iter().enumerate() {
        let Some(number) = hook_number(&decode_utf8(file.name), &decode_utf8(method.name)) else { continue };
        let Some(code) = file.code(method)? else { continue };
        let mut operands = [op::ACONST_NULL; 2];
        let references = Signature::parse(method.descriptor)?.parameters().take_while(|kind| kind[0] == b'L');
        let loads = (op::ALOAD_0 + u8::from(!method.is_static())..).zip(references);
        for (operand, (load, _)) in operands.iter_mut().zip(loads) {
            *operand = load;
        }

        let mut splice = Splice::default();
        splice.extra_stack = 3;
        splice.entry(&operands);
        splice.entry(&[op::BIPUSH, number as u8, op::INVOKESTATIC]);
        splice.entry(&probe.to_be_bytes());
        rewriter.splice(index, &code, &code.instructions()?, &splice)?;
    }
    Ok(rewriter.finish())
}

/// Whether the current hook was called from another, as when one framework runs another's tests.
pub fn is_relayed(env: Env) -> bool {
    let jvmti = agent().jvmti;
    let is_hook = |&method: &_| {
        let class = env.frame(|env| jvmti.declaring_class(env, method).map(|class| jvmti.class_name(class)));
        class.is_some_and(|class| hook_number(&class, &jvmti.method_name(method).0).is_some())
    };
    jvmti.stack(None, RELAY_DEPTH).into_iter().filter(is_hook).nth(1).is_some()
}
