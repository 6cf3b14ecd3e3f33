//! The original's command line gives the original's files. The expectations follow from its formats and `javap -c`.

use anyhow::Result;
use wiretap_tests::{Jdk, Run, Sandbox, call_trace};

use crate::{jar_flag, java};

/// Runs `Orchard` as the original's users do, with the recorder's name for the output folder.
fn run_under(recorder: &str) -> Result<Sandbox<'static>> {
    let (sandbox, program) = Sandbox::with_program(Jdk::oldest(), "drop_in/Orchard")?;
    let [recorder, folder] = ["recorder", "outfolder"].map(|key| format!("-Dwiretap.{key}={recorder}"));
    java(&sandbox, &["-noverify", &jar_flag()?, &recorder, &folder], &program).succeed()?;
    Ok(sandbox)
}

fn with_main(text: &str) -> String {
    text.replace("MAIN", "Orchard.main:([Ljava/lang/String;)V")
}

#[test]
fn reachable_has_each_method_once_in_order_of_first_entry() -> Result<()> {
    let sandbox = run_under("ReachableMethods")?;
    let expected = "
        Orchard.<clinit>:()V
        Orchard$Tree.<init>:()V
        MAIN
        Orchard$Pear.<init>:()V
        Orchard$Pear.fruit:()I
        Orchard$Tree.fruit:()I
        Orchard$Pear.toString:()Ljava/lang/String;
        Orchard$Picker.<init>:()V
        Orchard$Picker.run:()V";
    assert_eq!(
        sandbox.lines("ReachableMethods/reachable.txt")?,
        Vec::from_iter(with_main(expected).split_whitespace())
    );
    assert!(sandbox.lines("ReachableMethods/methods.txt")?.contains(&"Orchard.fell:()V".to_owned()));
    Ok(())
}

#[test]
fn points_to_has_each_threads_calls_and_entries() -> Result<()> {
    let sandbox = run_under("PointsTo")?;
    let main = "
        Orchard.<clinit>:()V
          > Orchard.<clinit>:()V!4
            Orchard$Tree.<init>:()V
              > Orchard$Tree.<init>:()V!1
              < Orchard$Tree.<init>:()V!1
          < Orchard.<clinit>:()V!4
        MAIN
          > MAIN!4
            Orchard$Pear.<init>:()V
              > Orchard$Pear.<init>:()V!1
                Orchard$Tree.<init>:()V
                  > Orchard$Tree.<init>:()V!1
                  < Orchard$Tree.<init>:()V!1
              < Orchard$Pear.<init>:()V!1
          < MAIN!4
          > MAIN!9
            Orchard$Pear.fruit:()I
              > Orchard$Pear.fruit:()I!1
                Orchard$Tree.fruit:()I
              < Orchard$Pear.fruit:()I!1
          < MAIN!9
          > MAIN!14
            Orchard$Pear.toString:()Ljava/lang/String;
              > Orchard$Pear.toString:()Ljava/lang/String;!4
              < Orchard$Pear.toString:()Ljava/lang/String;!4
          < MAIN!14
          > MAIN!26
            Orchard$Picker.<init>:()V
              > Orchard$Picker.<init>:()V!1
              < Orchard$Picker.<init>:()V!1
          < MAIN!26
          > MAIN!31
          < MAIN!31
          > MAIN!35
          < MAIN!35";
    let picker = "
        Orchard$Picker.run:()V
          > Orchard$Picker.run:()V!3
            Orchard$Tree.fruit:()I
          < Orchard$Picker.run:()V!3";
    call_trace::require(&sandbox, "PointsTo", 0, &with_main(main))?;
    call_trace::require(&sandbox, "PointsTo", 1, picker)
}
