//! Draws the control-flow graph for Graphviz.

use std::fmt::{self, Write};

use indexmap::IndexSet;

use super::{Callee, Exit, Expr, Program, Statement};

/// The entry and the user's functions that it reaches by direct calls, in DOT.
pub fn dot(program: &mut dyn Program) -> String {
    let mut text = String::from("digraph cfg {\n  node [shape=box, fontname=monospace];\n");
    let mut functions = IndexSet::from([program.entry()]);
    let mut next = 0;
    while let Some(&id) = functions.get_index(next) {
        let function = program.function(id);
        _ = writeln!(text, "  subgraph cluster_{next} {{\n    label=\"{}\";", escape(&function.name));
        for (index, block) in function.blocks.iter().enumerate() {
            let exit = match &block.exit {
                Exit::Goto(_) => "goto".into(),
                Exit::Branch(condition, ..) => format!("if {condition}"),
                Exit::Call { callee, arguments, result, .. } => {
                    let mut name = "virtual".into();
                    if let Callee::Direct(id) = *callee {
                        let callee = program.function(id);
                        functions.extend(callee.file.as_ref().map(|_| id));
                        name = callee.name.clone();
                    }
                    format!("r{result} := {name}({})", list(arguments))
                }
                Exit::Return(value) => format!("return {value}"),
                Exit::Throw(exception) => format!("throw {exception}"),
                Exit::Halt => "halt".into(),
                Exit::Fail(reason) => format!("fail: {reason}"),
                Exit::Unsupported(reason) => format!("unknown: {reason}"),
            };
            let lines = block.statements.iter().map(Statement::to_string).chain([exit]);
            let label: String = lines.map(|line| escape(&line) + "\\l").collect();
            _ = writeln!(text, "    f{next}b{index} [label=\"{label}\"];");
            let labels =
                if matches!(block.exit, Exit::Branch(..)) { ["true", "false"] } else { ["", "throws"] };
            for (successor, label) in block.successors().zip(labels) {
                _ = writeln!(text, "    f{next}b{index} -> f{next}b{successor} [label=\"{label}\"];");
            }
        }
        text += "  }\n";
        next += 1;
    }
    text + "}\n"
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}

fn list<'a>(values: impl IntoIterator<Item = &'a Expr>) -> String {
    values.into_iter().map(Expr::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "r{register}"),
            Self::Value(value) => value.fmt(f),
            Self::Object(constant) => write!(f, "constant{}", constant.0),
            Self::Apply(op, operands) => write!(f, "{op:?}({})", list(operands)),
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (written, read) = self.operands();
        if let Some(register) = written {
            write!(f, "r{register} := ")?;
        }
        let action = match self {
            Self::Line(line) => return write!(f, "line {line}"),
            Self::Assign(_, value) => return value.fmt(f),
            Self::Doubt(reason) => return write!(f, "doubt: {reason}"),
            Self::Get { field, .. } => &format!("get{}", field.0),
            Self::Put { field, .. } => &format!("put{}", field.0),
            Self::Input { .. } => "input",
            Self::Arbitrary(..) => "any",
            Self::Assume(_) => "assume",
            Self::New(..) | Self::NewArray { .. } => "new",
            Self::Length { .. } => "length",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::Copy(..) => "copy",
            Self::InstanceOf { .. } => "instanceof",
        };
        write!(f, "{action}({})", list(read))
    }
}
