//! Loads the JDK's classes, and some that its `javac` compiles.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use wiretap_bytecode::{Constant, Element, op};
use wiretap_classpath::{ClassPath, Error, HandleKind, Jdk, Origin};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

static COMPILED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("classpath-sample");
    fs::create_dir_all(&folder).unwrap();
    let mut javac = Command::new(Jdk::find().unwrap().home.join("bin/javac"));
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "-g",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/Sample.java"),
        "-d",
    ]);
    assert!(javac.arg(&folder).status().unwrap().success());
    fs::remove_file(folder.join("Sample$Absent.class")).unwrap();
    folder
});

fn open(path: &Path) -> ClassPath {
    ClassPath::open(path.as_ref(), Some(Jdk::find().unwrap())).unwrap()
}

fn write_jar(path: &Path, files: &[(&str, &[u8])]) {
    let mut jar = ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in files {
        jar.start_file(name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

#[test]
fn calls_in_the_jdk_are_resolved_and_dispatched() {
    let classes = ClassPath::of([], Some(Jdk::find().unwrap())).unwrap();
    let list = classes.load(b"java/util/List").unwrap();
    let linked = classes.load(b"java/util/LinkedList").unwrap();
    for (name, descriptor, runs) in [
        ("size", "()I", "java.util.LinkedList.size"),
        ("isEmpty", "()Z", "java.util.AbstractCollection.isEmpty"),
        ("stream", "()Ljava/util/stream/Stream;", "java.util.Collection.stream"),
        ("toString", "()Ljava/lang/String;", "java.util.AbstractCollection.toString"),
    ] {
        let resolved = list.resolve_method(name.as_bytes(), descriptor.as_bytes()).unwrap();
        assert_eq!(linked.select(resolved).unwrap().to_string(), runs);
    }
    assert_eq!(classes.load(b"java/sql/ResultSet").unwrap().origin, Origin::Jdk);
    assert!(matches!(classes.load(b"java/util/Nothing"), Err(Error::NotFound { .. })));
}

#[test]
fn arrays_are_covariant() {
    let classes = open(&COMPILED);
    for (from, to, expected) in [
        ("[[Ljava/lang/String;", "[[Ljava/lang/CharSequence;", true),
        ("[[I", "[Ljava/lang/Cloneable;", true),
        ("[I", "[Ljava/lang/Object;", false),
        ("[I", "[J", false),
        ("java/lang/Object", "java/lang/String", false),
    ] {
        assert_eq!(classes.is_assignable(from.as_bytes(), to.as_bytes()), Ok(expected), "{from} {to}");
    }
}

#[test]
fn a_class_without_its_superclass_still_has_its_interfaces() {
    let classes = open(&COMPILED);
    let orphan = classes.load(b"Sample$Orphan").unwrap();
    assert_eq!(orphan.missing, [b"Sample$Absent"]);
    let greet = classes.load(b"Sample$Top").unwrap().method(b"greet", b"()V").unwrap();
    assert_eq!(orphan.select(greet).unwrap().to_string(), "Sample$Middle.greet");
    let shared = orphan.resolve_field(b"SHARED", b"I").unwrap();
    assert_eq!(shared.class.file().constant_value(&shared), Ok(Some(Constant::Integer(7))));
}

#[test]
fn attributes_are_read() {
    let sample = open(&COMPILED).load(b"Sample").unwrap();
    let file = sample.file();
    let note = &file.annotations().unwrap()[0];
    assert_eq!(note.simple_name(), b"Note");
    assert_eq!(note.element(b"value"), Some(&Element::Constant(Constant::String(b"outer"))));

    let pick = sample.methods().find(|method| method.name == b"pick").unwrap();
    assert_eq!(file.annotations_of(&pick).unwrap()[0].simple_name(), b"Deprecated");
    assert_eq!(file.exceptions(&pick).unwrap(), [b"java/io/IOException"]);
    let code = pick.code().unwrap().unwrap();
    let names: Vec<_> = code.variables(&file.pool).unwrap().iter().map(|variable| variable.name).collect();
    assert_eq!(names, [&b"key"[..], b"text"]);
    let find = |opcode| code.instructions().unwrap().into_iter().find(|it| it.opcode == opcode).unwrap();
    assert_eq!(code.last_operand(&find(op::IINC)), 1000);
    assert_eq!(code.cases(&find(op::LOOKUPSWITCH)).map(|(key, _)| key).collect::<Vec<_>>(), [-5, 900]);
    let lambda = sample.lambda(find(op::INVOKEDYNAMIC).constant()).unwrap().unwrap();
    assert_eq!(
        (lambda.name, lambda.kind, lambda.target.name),
        (&b"getAsInt"[..], HandleKind::Virtual, &b"length"[..])
    );
}

#[test]
fn wildcards_and_manifests_add_jars() {
    let top = tempfile::tempdir().unwrap();
    let class = |name: &str| fs::read(COMPILED.join(name)).unwrap();
    fs::create_dir(top.path().join("lib")).unwrap();
    let manifest = b"Class-Path: gone.jar ../ot\r\n her.jar\r\n";
    write_jar(
        &top.path().join("lib/a.jar"),
        &[("META-INF/MANIFEST.MF", manifest), ("Sample.class", &class("Sample.class")), ("Bad.class", b"?")],
    );
    write_jar(&top.path().join("other.jar"), &[("Sample$Top.class", &class("Sample$Top.class"))]);

    let classes = open(&top.path().join("lib/*"));
    assert_eq!(classes.names().unwrap(), ["Bad", "Sample"]);
    assert_eq!(classes.load(b"Sample$Top").unwrap().origin, Origin::Dependency);
    assert!(matches!(classes.load(b"Bad"), Err(Error::Malformed { .. })));
    assert!(matches!(ClassPath::open(top.path().join("none").as_ref(), None), Err(Error::Unreadable { .. })));
}
