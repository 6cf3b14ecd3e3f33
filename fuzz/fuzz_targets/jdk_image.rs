//! Any bytes as a JDK's `lib/modules` give a class or an error.

#![no_main]

use std::fs;

use libfuzzer_sys::fuzz_target;
use wiretap_classpath::{ClassPath, Jdk};

fuzz_target!(|bytes: &[u8]| {
    let home = tempfile::tempdir().expect("there is room for a folder");
    fs::create_dir(home.path().join("lib")).expect("the folder can be written");
    fs::write(home.path().join("lib/modules"), bytes).expect("the image can be written");
    let classes = ClassPath::of([], Jdk::at(home.path()).ok()).expect("nothing is read yet");
    let _ = classes.load(b"a/B");
});
