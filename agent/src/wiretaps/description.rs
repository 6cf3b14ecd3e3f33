//! Turns a class file into the names that a history keeps.

use rustc_hash::FxHashMap;
use wiretap_bytecode::{ClassFile, Result, decode_utf8};
use wiretap_history::{Class, Member, MemberRef, Site, SiteId, Text};

/// A class's entry in the catalog, growing a site at a time.
pub struct Description {
    pub class: Class,
    /// By constant pool index.
    references: FxHashMap<u16, MemberRef>,
}

impl Description {
    /// Fills in `class`, which brings its loaders and first ids.
    pub fn new(file: &ClassFile, mut class: Class) -> Description {
        let members = file.fields.iter().chain(&file.methods);
        class
            .strings
            .reserve(256 + members.map(|member| member.name.len() + member.descriptor.len()).sum::<usize>());
        let mut description = Description { class, references: FxHashMap::default() };
        description.class.name = description.text(file.name);
        description.class.superclass = description.text(file.superclass.unwrap_or_default());
        description.class.source_file = description.text(file.source_file.unwrap_or_default());
        description.class.interfaces = file.interfaces.iter().map(|name| description.text(name)).collect();
        description.class.fields = file.fields.iter().map(|field| description.member(field)).collect();
        description.class.methods = file.methods.iter().map(|method| description.member(method)).collect();
        description
    }

    pub fn text(&mut self, modified_utf8: &[u8]) -> Text {
        let text = decode_utf8(modified_utf8);
        // The JVM allows line breaks in names, and the tables have one name a line.
        if modified_utf8.iter().fold(false, |found, byte| found | matches!(byte, b'\n' | b'\r')) {
            return self.class.add_text(&text.replace(['\n', '\r'], "\u{fffd}"));
        }
        self.class.add_text(&text)
    }

    fn member(&mut self, member: &wiretap_bytecode::Member) -> Member {
        Member {
            access: member.access,
            name: self.text(member.name),
            descriptor: self.text(member.descriptor),
            line: 0,
        }
    }

    /// The field or method that a constant names.
    pub fn reference(&mut self, file: &ClassFile, constant: u16) -> Result<MemberRef> {
        if let Some(&known) = self.references.get(&constant) {
            return Ok(known);
        }
        let named = file.pool.member_ref(constant)?;
        let owner = if named.owner == file.name { self.class.name } else { self.text(named.owner) };
        let reference =
            MemberRef { owner, name: self.text(named.name), descriptor: self.text(named.descriptor) };
        self.references.insert(constant, reference);
        Ok(reference)
    }

    pub fn add_site(&mut self, site: Site) -> SiteId {
        // The probes of one instruction share its site.
        let sites = &mut self.class.sites;
        let known = (sites.len().saturating_sub(2)..sites.len()).find(|&index| sites[index] == site);
        let index = known.unwrap_or_else(|| {
            sites.push(site);
            sites.len() - 1
        });
        self.class.first_site + index as u32
    }

    pub fn method_name(&self, index: usize) -> String {
        let mut name = String::new();
        self.class.spell(&self.class.methods[index], &mut name);
        name
    }
}
