//! A counterexample in forms that other tools take: SV-COMP's witnesses, and a JUnit test.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::json;
use sha2::{Digest, Sha256};
use wiretap_bytecode::decode_utf8;

use super::arguments::{quoted, source_name};
use super::{Bytecode, JavaRun};
use crate::{Counterexample, Position};

const PRODUCER: &str = "Wiretap";

/// Each key of a GraphML witness: its name, its type and what it describes.
const KEYS: [(&str, &str, &str); 15] = [
    ("witness-type", "string", "graph"),
    ("sourcecodelang", "string", "graph"),
    ("producer", "string", "graph"),
    ("specification", "string", "graph"),
    ("programfile", "string", "graph"),
    ("programhash", "string", "graph"),
    ("architecture", "string", "graph"),
    ("creationtime", "string", "graph"),
    ("entry", "boolean", "node"),
    ("violation", "boolean", "node"),
    ("originfile", "string", "edge"),
    ("startline", "int", "edge"),
    ("threadId", "string", "edge"),
    ("assumption", "string", "edge"),
    ("assumption.scope", "string", "edge"),
];

fn data(pairs: &[(&str, &str)]) -> String {
    let escape = |text: &str| {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
    };
    pairs.iter().map(|(key, value)| format!("      <data key=\"{key}\">{}</data>\n", escape(value))).collect()
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

impl Bytecode {
    /// The entry's source file if it was compiled here, or else its class file; and that file's hash.
    fn program_file(&self) -> (String, String) {
        let source = self.class.file().source_file.map(decode_utf8).unwrap_or_default();
        let class = format!("{}.class", decode_utf8(self.class.name()));
        let candidates = std::env::split_paths(&self.class_path)
            .map(|entry| if entry.is_file() { entry } else { entry.join(&class) });
        let named = self.sources.iter().filter(|path| path.ends_with(&*source)).cloned();
        let path: PathBuf = named.chain(candidates).find(|path| path.is_file()).unwrap_or_default();
        (path.to_string_lossy().into(), digest(&fs::read(&path).unwrap_or_default()))
    }

    /// A violation witness in GraphML.
    pub fn graphml_witness(&self, run: &JavaRun) -> String {
        let mut text = String::from(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
        );
        for (name, type_, owner) in KEYS {
            let default = if type_ == "boolean" { "<default>false</default>" } else { "" };
            _ = writeln!(
                text,
                "  <key id=\"{name}\" attr.name=\"{name}\" attr.type=\"{type_}\" for=\"{owner}\">{default}</key>"
            );
        }
        let ((file, hash), producer) =
            (self.program_file(), format!("{PRODUCER} {}", env!("CARGO_PKG_VERSION")));
        let about = [
            "violation_witness",
            "Java",
            &producer,
            self.property.specification(),
            &file,
            &hash,
            "64bit",
            &now(),
        ];
        text += "  <graph edgedefault=\"directed\">\n";
        text += &data(&KEYS.iter().map(|key| key.0).zip(about).collect::<Vec<_>>());
        for node in 0..=run.draws.len() {
            let marks = [("entry", node == 0), ("violation", node == run.draws.len())];
            let marks: Vec<_> = marks.iter().filter(|mark| mark.1).map(|mark| (mark.0, "true")).collect();
            _ = writeln!(text, "    <node id=\"n{node}\">\n{}    </node>", data(&marks));
        }
        for (index, (value, position)) in run.draws.iter().enumerate() {
            let (class, method) = position.method.rsplit_once('.').unwrap_or_default();
            let scope = format!("java::L{};.{method}{}", class.replace('.', "/"), position.descriptor);
            let (line, assumption) = (position.line.to_string(), format!("\\result = {};", value.literal()));
            let about = [&*position.file, &line, "0", &assumption, &scope];
            let about = data(
                &KEYS[KEYS.len() - about.len()..].iter().map(|key| key.0).zip(about).collect::<Vec<_>>(),
            );
            _ = writeln!(
                text,
                "    <edge source=\"n{index}\" target=\"n{}\">\n{about}    </edge>",
                index + 1
            );
        }
        text + "  </graph>\n</graphml>\n"
    }

    /// A violation witness in version 2.0 of the YAML format.
    pub fn yaml_witness(&self, counterexample: &Counterexample, run: &JavaRun) -> String {
        let location = |position: &Position| json!({"file_name": position.file, "line": position.line});
        let inputs = run.draws.iter().map(|(value, position)| {
            let constraint = json!({"value": format!("\\result == {}", value.literal()), "format": "java_expression"});
            json!({"type": "function_return", "action": "follow", "constraint": constraint, "location": location(position)})
        });
        let target =
            json!({"type": "target", "action": "follow", "location": location(&counterexample.position)});
        let content: Vec<_> =
            inputs.chain([target]).map(|waypoint| json!({"segment": [{"waypoint": waypoint}]})).collect();
        let ((file, hash), time) = (self.program_file(), now());
        let id = digest(format!("{hash}{time}{}", run.nondet()).as_bytes());
        let metadata = json!({
            "format_version": "2.0",
            "uuid": format!("{}-{}-4{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..32]),
            "creation_time": time,
            "producer": {"name": PRODUCER, "version": env!("CARGO_PKG_VERSION")},
            "task": {
                "input_files": [&file],
                "input_file_hashes": {&file: hash},
                "specification": self.property.specification(),
                "data_model": "LP64",
                "language": "Java",
            },
        });
        let entries = json!([{"entry_type": "violation_sequence", "metadata": metadata, "content": content}]);
        serde_norway::to_string(&entries).expect("JSON is YAML")
    }

    /// A JUnit 4 test class called `name`, which fails as the counterexample does.
    pub fn junit_test(&self, run: &JavaRun, name: &str) -> String {
        let package = decode_utf8(self.class.package()).replace('/', ".");
        let mut statements = Vec::new();
        if !run.draws.is_empty() {
            statements.push(format!(
                "System.setProperty(\"nondet\", {});",
                quoted(&run.nondet().encode_utf16().collect::<Vec<_>>())
            ));
        }
        statements.extend(run.call.iter().cloned());
        statements
            .extend(run.call.is_empty().then(|| format!("{}.main(new String[0]);", source_name(self.class))));
        let header = if package.is_empty() { String::new() } else { format!("package {package};\n\n") };
        let body: String = statements.iter().map(|statement| format!("        {statement}\n")).collect();
        format!(
            "{header}import org.junit.Test;\n\npublic class {name} {{\n    @Test\n    public void counterexample() throws Throwable {{\n        \
             {name}.class.getClassLoader().setDefaultAssertionStatus(true);\n{body}    }}\n}}\n"
        )
    }
}
