//! Rewrites the import tables of the JDK's libraries, as the dynamic linker has laid them out.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{ptr, slice};

use libc::{Elf64_Phdr, Elf64_Sym, dl_phdr_info};
use parking_lot::{Mutex, ReentrantMutex};

use super::call::{self, Caller};
use super::functions;

const LIBRARIES: [(&str, Caller); 12] = [
    ("libjava.so", Caller::Library),
    ("libnio.so", Caller::Library),
    ("libnet.so", Caller::Library),
    ("libextnet.so", Caller::Library),
    ("libprefs.so", Caller::Library),
    ("libattach.so", Caller::Library),
    ("libmanagement.so", Caller::Library),
    ("libmanagement_ext.so", Caller::Library),
    ("libzip.so", Caller::Zip),
    ("libjvm.so", Caller::Vm),
    ("libjli.so", Caller::Vm),
    ("libinstrument.so", Caller::Vm),
];

// From the System V ABI, and its supplements for the two processors.
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_RELACOUNT: usize = 0x6fff_fff9;
/// The relocations `GLOB_DAT` and `JUMP_SLOT`.
const IMPORTS: [u32; 2] = if cfg!(target_arch = "x86_64") { [6, 7] } else { [1025, 1026] };

#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

/// Held while a library loads, so that none is rewritten before the linker has finished with it.
pub(super) static LOADING: ReentrantMutex<()> = ReentrantMutex::new(());

/// Rewrites those of the JDK's libraries that are loaded and not yet rewritten.
pub fn intercept_libraries() {
    static DONE: Mutex<Vec<usize>> = Mutex::new(Vec::new());

    unsafe extern "C" fn collect(info: *mut dl_phdr_info, _: usize, found: *mut c_void) -> i32 {
        // SAFETY: the linker describes a loaded object, and passes on the vector given below.
        unsafe { (*found.cast::<Vec<Library>>()).extend(Library::of_jdk(&*info)) };
        0
    }
    let (_loading, mut found) = (LOADING.lock(), Vec::<Library>::new());
    // SAFETY: `collect` has the signature and gets the argument that it expects.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut found).cast()) };
    let mut done = DONE.lock();
    for library in found {
        if !done.contains(&library.base) {
            done.push(library.base);
            // A library of the program's may have the same name, but does not lie in a JDK.
            if library.path.ancestors().skip(1).take(2).any(|folder| folder.join("libjava.so").exists()) {
                library.intercept();
            }
        }
    }
}

/// One of the JDK's libraries, which are never unloaded.
struct Library {
    path: &'static Path,
    base: usize,
    segments: &'static [Elf64_Phdr],
    caller: Caller,
}

impl Library {
    fn of_jdk(info: &dl_phdr_info) -> Option<Library> {
        // SAFETY: the linker gives each object a name and its program headers, which last while it is loaded.
        let (name, segments) = unsafe {
            (CStr::from_ptr(info.dlpi_name), slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()))
        };
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        let &(_, caller) = LIBRARIES.iter().find(|(name, _)| path.ends_with(name))?;
        Some(Library { path, base: info.dlpi_addr as usize, segments, caller })
    }

    fn extent(&self, kind: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.base + segment.p_vaddr as usize;
            start..start + segment.p_memsz as usize
        })
    }

    /// The value of an entry of the dynamic section; 0 if there is none.
    fn dynamic(&self, tag: usize) -> usize {
        let Some(section) = self.extent(libc::PT_DYNAMIC).next() else { return 0 };
        // SAFETY: the section is an array of tags and values.
        let entries =
            unsafe { slice::from_raw_parts(section.start as *const [usize; 2], section.len() / 16) };
        entries
            .iter()
            .take_while(|entry| entry[0] != 0)
            .find(|entry| entry[0] == tag)
            .map_or(0, |entry| entry[1])
    }

    /// Glibc adds the base to the addresses in the dynamic section, and musl does not.
    fn address(&self, tag: usize) -> usize {
        let address = self.dynamic(tag);
        if address < self.base { address + self.base } else { address }
    }

    fn relocations(&self, table: usize, size: usize) -> &'static [Relocation] {
        let count = self.dynamic(size) / size_of::<Relocation>();
        // SAFETY: the dynamic section gives the table's place and size, which is 0 if there is none.
        unsafe { slice::from_raw_parts(self.address(table) as *const Relocation, count) }
    }

    fn intercept(&self) {
        // The table starts with relocations that name no symbol, and the JVM's library has 100,000 of those.
        let data = self.relocations(DT_RELA, DT_RELASZ).iter().skip(self.dynamic(DT_RELACOUNT));
        let imports = data.chain(self.relocations(DT_JMPREL, DT_PLTRELSZ));
        let (symbols, names) = (self.address(DT_SYMTAB) as *const Elf64_Sym, self.address(DT_STRTAB));
        self.protect(libc::PROT_READ | libc::PROT_WRITE);
        for import in imports.filter(|import| IMPORTS.contains(&import.kind)) {
            let slot = (self.base + import.offset) as *mut usize;
            // SAFETY: an import names an entry of the symbol table, and a word of the library's data.
            let (name, linked) = unsafe {
                (
                    CStr::from_ptr((names + (*symbols.add(import.symbol as usize)).st_name as usize) as _),
                    *slot,
                )
            };
            let wrapper = functions::named(name.to_bytes(), self.caller)
                .and_then(|function| call::wrap(function, self.caller, self.resolve(name, linked)?));
            if let Some(wrapper) = wrapper {
                // SAFETY: the word is writable now, and a thread that calls through it gets either function.
                unsafe { slot.write_volatile(wrapper) };
            }
        }
        self.protect(libc::PROT_READ);
    }

    /// Where an import leads. One that is bound lazily still points into its own library.
    fn resolve(&self, name: &CStr, linked: usize) -> Option<usize> {
        if !self.extent(libc::PT_LOAD).any(|segment| segment.contains(&linked)) {
            return (linked != 0).then_some(linked);
        }
        // SAFETY: these only look a name up.
        let found = unsafe {
            let found = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            // Glibc keeps `__xstat` and its like for old programs alone.
            #[cfg(target_env = "gnu")]
            let found = if found.is_null() {
                let first = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };
                libc::dlvsym(libc::RTLD_DEFAULT, name.as_ptr(), first.as_ptr())
            } else {
                found
            };
            found
        };
        ptr::NonNull::new(found).map(|found| found.as_ptr() as usize)
    }

    /// Sets the protection of the pages that the linker made read-only when it had finished.
    fn protect(&self, protection: i32) {
        let page = super::page_size();
        for sealed in self.extent(libc::PT_GNU_RELRO) {
            let (start, end) = (sealed.start / page * page, sealed.end / page * page);
            // SAFETY: these pages stay readable, and nothing else writes them.
            unsafe { libc::mprotect(start as *mut c_void, end - start, protection) };
        }
    }
}
