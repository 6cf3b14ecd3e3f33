//! Tells a build tool's own JVM from those that it starts.

use std::os::unix::process::parent_id;
use std::{fs, iter};

use crate::jvm::Jvmti;
use crate::platform;

/// The main classes and jars of build tools, their wrappers and their daemons. A `*` stands for any text.
const TOOLS: &[&str] = &[
    "org.codehaus.plexus.classworlds.launcher.Launcher",
    "org.codehaus.classworlds.Launcher",
    "org.apache.maven.wrapper.MavenWrapperMain",
    "MavenWrapperDownloader*",
    "org.mvndaemon.mvnd.*",
    "org.gradle.launcher.*",
    "org.gradle.wrapper.GradleWrapperMain",
    "gradle-wrapper.jar",
    "gradle-launcher-*.jar",
    "gradle-gradle-cli-main-*.jar",
    "org.apache.tools.ant.launch.Launcher",
    "org.apache.tools.ant.Main",
    "ant-launcher*.jar",
    "xsbt.boot.Boot",
    "sbt-launch*.jar",
    "org.jetbrains.kotlin.daemon.KotlinCompileDaemon",
];

/// What a build tool starts on its way to the tests. Run by anything else, these are programs like any other.
const ASSISTANTS: &[&str] = &[
    "com.sun.tools.javac.Main",
    "com.sun.tools.javadoc.Main",
    "jdk.javadoc.internal.tool.Main",
    "sun.tools.jar.Main",
    "org.jetbrains.kotlin.cli.*",
    "org.jetbrains.kotlin.preloading.Preloader",
    "scala.tools.nsc.Main",
    "dotty.tools.dotc.Main",
    "scala_maven_executions.*",
    "org.codehaus.groovy.ant.FileSystemCompilerFacade",
    "JavaProbe",
];

/// Gradle's compilers and its tests share this main class. Its argument tells them apart.
const GRADLE_WORKER: &str = "*org.gradle.process.internal.worker.GradleWorkerMain";
const GRADLE_TEST_WORKER: &str = "Gradle Test Executor";

/// Whether this JVM runs a build tool, and is to be left alone.
pub fn is_running(jvmti: Jvmti) -> bool {
    let property = |name| jvmti.property(name).unwrap_or_default().to_string_lossy().into_owned();
    match property(c"sun.java.command") {
        // Launch scripts ask which Java they have.
        command if command.is_empty() => {
            platform::arguments().iter().any(|argument| argument == "-version" || argument == "--version")
        }
        command => is_part_of_build(&command, &property(c"java.class.path"), descends_from_tool),
    }
}

/// `command` is the main class or jar and then its arguments, with spaces between.
fn is_part_of_build(command: &str, class_path: &str, descends_from_tool: fn() -> bool) -> bool {
    // A jar's path may have spaces, but is the class path too.
    let is_jar = class_path.ends_with(".jar") && command.starts_with(class_path);
    let main = if is_jar { class_path } else { command.split(' ').next().unwrap_or(command) };
    is_among(TOOLS, main)
        || is_among(&[GRADLE_WORKER], main) && !command.contains(GRADLE_TEST_WORKER)
        || is_among(ASSISTANTS, main) && descends_from_tool()
}

/// Whether a main class without its module, or a jar without its folder, fits one of `patterns`.
fn is_among(patterns: &[&str], main: &str) -> bool {
    let name = main.rsplit('/').next().unwrap_or(main);
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == *pattern,
    })
}

/// Whether a build tool is among this process's ancestors. Only Linux tells.
fn descends_from_tool() -> bool {
    let read = |process: u32, file: &str| {
        String::from_utf8_lossy(&fs::read(format!("/proc/{process}/{file}")).unwrap_or_default()).into_owned()
    };
    let parent_of = |&process: &u32| {
        read(process, "status").lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
    };
    iter::successors(Some(parent_id()), parent_of)
        .any(|process| read(process, "cmdline").split('\0').any(|argument| is_among(TOOLS, argument)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKER: &str = "worker.org.gradle.process.internal.worker.GradleWorkerMain";

    #[test]
    fn tools_are_known_by_their_main_class_or_jar() {
        for (command, class_path) in [
            ("org.apache.maven.wrapper.MavenWrapperMain test", "/p/.mvn/wrapper/maven-wrapper.jar"),
            ("org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.5", "/g/lib/gradle-launcher-8.5.jar"),
            (
                "/my project/gradle/wrapper/gradle-wrapper.jar test",
                "/my project/gradle/wrapper/gradle-wrapper.jar",
            ),
            ("/s/sbt-launch-1.9.jar test", "/s/sbt-launch-1.9.jar"),
            (&format!("{WORKER} 'Gradle Worker Daemon 1'"), ""),
        ] {
            assert!(is_part_of_build(command, class_path, || false), "{command}");
        }
    }

    #[test]
    fn tests_are_not_taken_for_tools() {
        for (command, class_path) in [
            ("/p/target/surefire/surefirebooter1.jar /p/target", "/p/target/surefire/surefirebooter1.jar"),
            ("org.apache.tools.ant.taskdefs.optional.junit.JUnitTestRunner T", "/a/ant-launcher.jar"),
            ("sbt.ForkMain 4000", "/s/sbt-launch.jar"),
            ("org.junit.runner.JUnitCore org.gradle.launcher.SomeTest", ""),
            (&format!("{WORKER} 'Gradle Test Executor 1'"), ""),
        ] {
            assert!(!is_part_of_build(command, class_path, || true), "{command}");
        }
    }

    #[test]
    fn a_compiler_is_left_alone_only_inside_a_build() {
        let javac = "jdk.compiler/com.sun.tools.javac.Main A.java";
        assert!(is_part_of_build(javac, "", || true));
        assert!(!is_part_of_build(javac, "", || false));
    }
}
