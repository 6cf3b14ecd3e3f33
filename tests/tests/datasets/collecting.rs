//! What `collect` runs, and what its dataset says.

use std::fs;

use anyhow::Result;
use wiretap_tests::{Jdk, Program, Run, Sandbox, copy_files};

use crate::{program, query, table};

#[test]
fn each_program_gets_its_status_and_keeps_its_partial_results() -> Result<()> {
    let (sandbox, fates) = (Sandbox::primary()?, program("Fates")?);
    let with = |option: &str, arguments| Program {
        jvm_options: vec![option.into()],
        ..fates.with_arguments(arguments)
    };
    let manifest = [
        table("echo ../'é", &fates.with_arguments(&["echo"]), "stdin = 'input'\ndirectory = 'here'"),
        table("heap", &fates.with_arguments(&["heap"]), "memory = '256M'"),
        table("killed", &fates.with_arguments(&["signal", "KILL"]), ""),
        table("native", &with("-XX:MaxDirectMemorySize=1g", &["native"]), "memory = '150M'"),
        table("throws", &fates.with_arguments(&["throw"]), ""),
        table("unstarted", &with("-XX:+Unheard", &[]), ""),
    ];
    fs::write(sandbox.path("corpus.toml"), format!("\u{feff}{}", manifest.concat().replace('\n', "\r\n")))?;
    fs::write(sandbox.path("input"), "hello\n")?;
    fs::create_dir(sandbox.path("here"))?;
    sandbox.run_tools("collect corpus.toml --out out --jobs 3", 1)?.require_mention_of(&["on purpose"])?;

    let sql = "select program, status, exit_code, signal, count(method) filter (method like '%before%' or \
               method like '%after%') from 'runs.parquet' left join 'methods.parquet' using (program) \
               group by all order by 1";
    let expected = [
        "echo ../'é|ok|0|NULL|2",
        "heap|out-of-memory|1|NULL|1",
        "killed|killed|NULL|9|1",
        "native|out-of-memory|NULL|NULL|1",
        "throws|failed|1|NULL|1",
        "unstarted|failed|1|NULL|0",
    ];
    assert_eq!(query(&sandbox.path("out"), sql)?, expected);
    assert_eq!(sandbox.lines("out/programs/echo%20..%2F%27%C3%A9/stdout.txt")?, ["hello here"]);
    assert!(!sandbox.path("out/calls.parquet").exists());
    Ok(())
}

#[test]
fn edges_and_facts_are_collected_on_each_programs_own_jdk() -> Result<()> {
    let (sandbox, jdk) = (Sandbox::primary()?, Jdk::newest());
    let shapes = program("Shapes")?;
    let manifest = table("square", &shapes, "")
        + &table("circle", &shapes.with_arguments(&["c"]), &format!("jdk = {:?}", jdk.tool("java")));
    fs::write(sandbox.path("corpus.toml"), manifest)?;
    sandbox.run_tools("collect corpus.toml --out out --recorder CallGraph,pointsto", 0)?;

    let out = sandbox.path("out");
    let sql =
        "select program, callee, line, count from 'calls.parquet' where caller like '%measure%' order by 1";
    assert_eq!(
        query(&out, sql)?,
        ["circle|Shapes$Circle.area:()I|36|1", "square|Shapes$Square.area:()I|36|1"]
    );
    let sql = "select program, class from 'facts.parquet' where kind = 'static' order by 1";
    assert_eq!(query(&out, sql)?, ["circle|Shapes$Circle", "square|Shapes$Square"]);
    let sql = "select java, started < now(), seconds > 0 from 'runs.parquet' where program = 'circle'";
    assert_eq!(query(&out, sql)?, [format!("{}|true|true", jdk.tool("java").display())]);
    sandbox.run_tools("diff out out/programs/circle --program circle --sites", 0)?;
    Ok(())
}

#[test]
fn a_folder_in_njrs_layout_runs_again_only_where_it_changed() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let pack = |name: &str, class: &str| {
        let folder = sandbox.path("njr").join(name);
        ["jarfile", "info"].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
        fs::write(folder.join("info/mainclassname"), "Shapes\r\n")?;
        let mut jar = sandbox.command(sandbox.jdk.tool("jar"));
        jar.arg("cf")
            .arg(folder.join(format!("jarfile/{class}.jar")))
            .arg("-C")
            .arg(program(class)?.classes());
        jar.arg(".").succeed()
    };
    let ran = || sandbox.run_tools("collect njr --out out --json", 0)?.json_member("ran");
    pack("a", "Shapes")?;
    copy_files(&sandbox.path("njr/a"), &sandbox.path("njr/b"))?;
    assert_eq!(ran()?, 2);
    assert_eq!(ran()?, 0);
    pack("b", "Fates")?;
    assert_eq!(ran()?, 1);
    let sql = "select program from 'methods.parquet' where method like 'Shapes.measure%' order by 1";
    assert_eq!(query(&sandbox.path("out"), sql)?, ["a", "b"]);
    Ok(())
}

#[test]
fn a_mistake_stops_everything_before_it_starts() -> Result<()> {
    let (sandbox, shapes) = (Sandbox::primary()?, program("Shapes")?);
    fs::write(sandbox.path("bad.toml"), table("a", &shapes, "") + &table("b", &shapes, "timeout = 'soon'"))?;
    let refused = sandbox.run_without_effects(sandbox.tools(&["collect", "bad.toml", "--out", "out"]))?;
    refused.with_status(2)?.require_mention_of(&["bad.toml, line 8"])?;

    fs::write(sandbox.path("good.toml"), table("a", &shapes, ""))?;
    sandbox
        .run_tools("collect good.toml --out out --option colour=red", 2)?
        .require_mention_of(&["'colour'"])?;
    assert!(!sandbox.path("out/programs/a").exists());
    Ok(())
}
