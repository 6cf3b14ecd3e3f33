//! Variables' names, which a history does not hold. They come from the class files, if those are still there.

use std::env;

use rustc_hash::FxHashMap;
use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::{Instruction, decode_utf8, op};
use wiretap_classpath::{ClassPath, Method};
use wiretap_history::{Launch, MethodId, Names, SiteId};

pub struct DebugInfo<'a> {
    names: &'a Names,
    classes: Option<ClassPath>,
    variables: FxHashMap<SiteId, Option<String>>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(names: &'a Names, launch: &Launch) -> Self {
        let entries = env::split_paths(&launch.class_path).map(|entry| launch.directory.join(entry));
        let classes = ClassPath::of(entries.filter(|entry| entry.exists()), None).ok();
        DebugInfo { names, classes, variables: FxHashMap::default() }
    }

    pub fn parameter(&self, method: MethodId, number: u8) -> Option<String> {
        let method = self.method(method)?;
        let before = Signature::parse(method.descriptor).ok()?.parameters().take(number.into());
        let slot = usize::from(!method.is_static()) + before.map(slots).sum::<usize>();
        variable(method, slot as u16, 0)
    }

    /// The variable that receives what the allocation or call at `site` gives.
    pub fn variable_after(&mut self, site: SiteId) -> Option<&str> {
        if !self.variables.contains_key(&site) {
            self.variables.insert(site, self.find_variable_after(site));
        }
        self.variables[&site].as_deref()
    }

    fn find_variable_after(&self, site: SiteId) -> Option<String> {
        let (method, offset) = (self.method(self.names.method_of(site)?)?, self.names.site(site)?.1.offset);
        let instructions = method.code().ok()??.instructions().ok()?;
        let mut rest = instructions.iter().skip_while(|instruction| instruction.offset as i32 != offset);
        if rest.next()?.opcode == op::NEW {
            skip_construction(method, &mut rest)?;
        }
        let store = rest.find(|instruction| instruction.opcode != op::CHECKCAST)?;
        let is_store = matches!(store.opcode, op::ASTORE | op::ASTORE_0..=op::ASTORE_3);
        variable(method, store.local().filter(|_| is_store)?, store.end())
    }

    fn method(&self, id: MethodId) -> Option<Method> {
        let (class, method) = self.names.method(id)?;
        let loaded = self.classes.as_ref()?.load(class.name().as_bytes()).ok()?;
        loaded.method(class.text(method.name).as_bytes(), class.text(method.descriptor).as_bytes())
    }
}

/// Moves past the constructor call that belongs to the `new` just before. Compilers nest the two properly.
fn skip_construction<'i>(method: Method, rest: &mut impl Iterator<Item = &'i Instruction>) -> Option<()> {
    let (pool, mut open) = (&method.class.file().pool, 1);
    while open > 0 {
        let instruction = rest.next()?;
        match instruction.opcode {
            op::NEW => open += 1,
            op::INVOKESPECIAL if pool.member_ref(instruction.constant()).ok()?.name == b"<init>" => open -= 1,
            _ => {}
        }
    }
    Some(())
}

fn variable(method: Method, slot: u16, offset: u32) -> Option<String> {
    let variables = method.code().ok()??.variables(&method.class.file().pool).ok()?;
    let variable =
        variables.iter().find(|variable| variable.slot == slot && variable.scope.contains(&offset))?;
    Some(decode_utf8(variable.name).into())
}
