//! A checked OOX program in the intermediate form.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::Lowering;
use super::syntax::{Call, Fault, MethodKind, Name, Type, Unit, fault};
use super::{Dialect, Text};
use crate::ir::{
    self, ClassId, Constant, ConstantId, Field, FieldId, Function, FunctionId, Program, SelectorId,
};
use crate::term::Sort;

#[derive(Default)]
pub struct Compiled {
    /// The declared classes, then the types of arrays.
    pub classes: IndexSet<Type>,
    /// By class and name.
    pub fields: IndexMap<(String, String), Type>,
    /// The unit's methods, by class, name and whether they are constructors.
    methods: FxHashMap<(String, String, bool), Vec<usize>>,
    /// The method of each call, by the position of its name.
    pub callees: FxHashMap<usize, usize>,
    pub main: usize,
    /// Two for each method, of which the second assumes its precondition; then the entry.
    functions: Vec<Arc<Function>>,
}

impl Compiled {
    pub fn new(unit: &Unit, text: &Text, dialect: Dialect) -> Result<Self, Fault> {
        let mut compiled = Self::default();
        compiled.declare(unit, dialect)?;
        for method in &unit.methods {
            let checking = Arc::new(Lowering::new(&mut compiled, unit, text, dialect, method).method(false)?);
            let trusting = match method.requires[..] {
                [] => checking.clone(),
                _ => Arc::new(Lowering::new(&mut compiled, unit, text, dialect, method).method(true)?),
            };
            compiled.functions.extend([checking, trusting]);
        }
        let main = &unit.methods[compiled.main];
        let entry = Lowering::new(&mut compiled, unit, text, dialect, main).entry();
        compiled.functions.push(entry.into());
        Ok(compiled)
    }

    fn declare(&mut self, unit: &Unit, dialect: Dialect) -> Result<(), Fault> {
        let twice =
            |what, name: &Name| fault(name.at, format!("the {what} `{}` is declared twice", name.text));
        for class in &unit.classes {
            if !self.classes.insert(Type::Class(class.name.text.clone())) {
                return twice("class", &class.name);
            }
        }
        for class in &unit.classes {
            for (type_, name) in &class.fields {
                self.check(type_, name.at)?;
                if self.fields.insert((class.name.text.clone(), name.text.clone()), type_.clone()).is_some() {
                    return twice("field", name);
                }
            }
        }
        for (index, method) in unit.methods.iter().enumerate() {
            let is_constructor = method.kind == MethodKind::Constructor;
            if is_constructor && method.name.text != method.class {
                return fault(method.name.at, format!("`{}` needs a result type", method.name.text));
            }
            self.check(&method.result, method.name.at)?;
            let mut names = FxHashSet::default();
            for (type_, name) in &method.parameters {
                self.check(type_, name.at)?;
                if !names.insert(&name.text) {
                    return twice("parameter", name);
                }
            }
            let namesakes = self
                .methods
                .entry((method.class.clone(), method.name.text.clone(), is_constructor))
                .or_default();
            namesakes.push(index);
            if namesakes.len() > 1 && dialect == Dialect::Standard {
                return twice("method", &method.name);
            }
        }
        let main = self.methods.get(&("Main".into(), "main".into(), false)).map(|found| found[0]);
        match main.filter(|&main| unit.methods[main].kind == MethodKind::Static) {
            Some(main) => self.main = main,
            None => {
                return fault(
                    main.map_or(0, |main| unit.methods[main].name.at),
                    "there is no `static void main` in a class `Main`",
                );
            }
        }
        Ok(())
    }

    /// Checks that the type exists, and gives it a class if it is an array.
    pub fn check(&mut self, type_: &Type, at: usize) -> Result<(), Fault> {
        match type_ {
            Type::Class(name) if !self.classes.contains(type_) => {
                return fault(at, format!("there is no class `{name}`"));
            }
            Type::Array(element) => {
                self.check(element, at)?;
                self.classes.insert(type_.clone());
            }
            _ => {}
        }
        Ok(())
    }

    /// The method that a call means, by preference one with as many parameters as it has arguments.
    pub fn resolve(&mut self, unit: &Unit, class: &str, call: &Call, is_constructor: bool) -> Option<usize> {
        let namesakes = self.methods.get(&(class.into(), call.method.text.clone(), is_constructor))?;
        let fitting =
            namesakes.iter().find(|&&index| unit.methods[index].parameters.len() == call.arguments.len());
        let index = *fitting.or(namesakes.first())?;
        self.callees.insert(call.method.at, index);
        Some(index)
    }

    pub fn function_of(method: usize, assumes_precondition: bool) -> FunctionId {
        FunctionId(2 * method + usize::from(assumes_precondition))
    }

    pub fn class_of(&self, type_: &Type) -> ClassId {
        ClassId(self.classes.get_index_of(type_).expect("the type was checked"))
    }

    pub fn lower(&self, type_: &Type) -> ir::Type {
        match type_ {
            Type::Class(_) | Type::Array(_) => ir::Type::Reference(self.class_of(type_)),
            _ => ir::Type::Scalar(sort(type_)),
        }
    }
}

pub fn sort(type_: &Type) -> Sort {
    match type_ {
        Type::Int => Sort::Int,
        Type::Bool | Type::Void => Sort::Bool,
        Type::Null | Type::Class(_) | Type::Array(_) => Sort::Ref,
    }
}

impl Program for &Compiled {
    fn index_sort(&self) -> Sort {
        Sort::Int
    }

    fn entry(&mut self) -> FunctionId {
        FunctionId(self.functions.len() - 1)
    }

    fn function(&mut self, id: FunctionId) -> Arc<Function> {
        self.functions[id.0].clone()
    }

    fn field(&self, id: FieldId) -> Field {
        let ((class, _), type_) = self.fields.get_index(id.0).expect("the field was declared");
        Field { owner: Some(self.class_of(&Type::Class(class.clone()))), holds: self.lower(type_) }
    }

    fn element(&self, class: ClassId) -> Option<ir::Type> {
        if let Type::Array(element) = self.classes.get_index(class.0)? {
            Some(self.lower(element))
        } else {
            None
        }
    }

    fn is_subclass(&mut self, class: ClassId, ancestor: ClassId) -> bool {
        class == ancestor
    }

    fn dispatch(&mut self, _: ClassId, _: SelectorId) -> Option<FunctionId> {
        None
    }

    fn constant(&self, _: ConstantId) -> Constant {
        unreachable!("OOX has no constant objects")
    }
}
