//! Any bytes as a JDK's `lib/modules` give a class or an error.

#![no_main]

use wiretap_classpath::{ClassPath, Jdk};
use wiretap_fuzz::{file, folder, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    file("lib/modules", bytes);
    let classes = ClassPath::of([], Jdk::at(folder()).ok()).expect("nothing is read yet");
    _ = classes.load(b"a/B");
});
