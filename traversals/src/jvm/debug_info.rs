//! What a history does not say about the source. It comes from the class files, if those are still there.

use std::env;

use rustc_hash::FxHashMap;
use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::{Instruction, decode_utf8, op};
use wiretap_classpath::{ClassPath, Method};
use wiretap_history::{Class, Launch, MethodId, Names, SiteId};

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

    /// Kotlin gives inlined code lines past the end of the file. This is the line that it was inlined into.
    pub fn source_line(&self, class: &Class, line: u32) -> u32 {
        let mapped = || {
            let loaded = self.classes.as_ref()?.load(class.name().as_bytes()).ok()?;
            inlined_at(&decode_utf8(loaded.file().debug_extension().ok()??), line)
        };
        class.text(class.source_file).ends_with(".kt").then(mapped).flatten().unwrap_or(line)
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

/// Looks `line` up in a source map (JSR 45), whose rows read `line[#file][,count]:first[,step]`.
fn inlined_at(source_map: &str, line: u32) -> Option<u32> {
    let (_, stratum) = source_map.split_once("*S KotlinDebug")?;
    let rows = stratum.split_once("*L")?.1.lines().take_while(|row| !row.starts_with('*'));
    let counted = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.split('#').next()?.parse::<u32>().ok()?, count.parse::<u32>().ok()?))
    };
    rows.filter_map(|row| row.split_once(':')).find_map(|(source, output)| {
        let ((source, count), (first, step)) = (counted(source)?, counted(output)?);
        (line.checked_sub(first)? < count.saturating_mul(step)).then_some(source)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_lines_map_to_their_call_in_old_and_new_spelling() {
        let map = "SMAP\n*S Kotlin\n*L\n1#1,45:1\n*E\n*S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n*L\n24#1,3:46\n35#1:49,2\n*E\n";
        let lines = [7, 46, 48, 49, 50, 51].map(|line| inlined_at(map, line));
        assert_eq!(lines, [None, Some(24), Some(24), Some(35), Some(35), None]);
    }
}
