//! The file `lib/modules`, which holds the classes of JDK 9 and later: a perfect hash table, then the contents.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use flate2::read::ZlibDecoder;

use crate::root::{MAX_FILE_SIZE, read_limited};

const MAGIC: u32 = 0xCAFE_DADA;
const COMPRESSED_MAGIC: u32 = 0xCAFE_FAFA;
const HEADER_SIZE: usize = 28;
const COMPRESSED_HEADER_SIZE: usize = 29;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

pub(crate) struct Image {
    file: File,
    /// Everything before the contents: the header, two tables, the locations and the strings.
    index: Vec<u8>,
    table_length: usize,
    strings: usize,
}

/// Where a resource is. Its names are offsets among the strings.
struct Location {
    names: [usize; 4],
    offset: u64,
    compressed_size: u64,
    size: u64,
}

impl Image {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let header = read_at(&file, 0, HEADER_SIZE as u64)?;
        let field = |number: usize| word(&header, 4 * number).unwrap_or_default() as usize;
        if word(&header, 0) != Some(MAGIC) {
            return Err(damaged());
        }
        let table_length = field(4);
        let strings = HEADER_SIZE + 8 * table_length + field(5);
        let index = read_at(&file, 0, (strings + field(6)) as u64)?;
        Ok(Self { file, index, table_length, strings })
    }

    /// The file called `name`, such as `java/lang/Object.class`, from whichever module has its package.
    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let Some((package, _)) = name.rsplit_once('/') else { return Ok(None) };
        let Some(modules) = self.locate(&format!("/packages/{}", package.replace('/', "."))) else {
            return Ok(None);
        };
        // Each row is a word of flags and a module's name.
        let location = self.contents(&modules)?.chunks_exact(8).find_map(|row| {
            let module = self.string(word(row, 4)? as usize)?;
            self.locate(&format!("/{module}/{name}"))
        });
        location.map(|location| self.contents(&location)).transpose()
    }

    fn locate(&self, path: &str) -> Option<Location> {
        let slot = |seed: u32| {
            let hash =
                path.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            ((hash & 0x7FFF_FFFF) as usize).checked_rem(self.table_length)
        };
        let slot = match word(&self.index, HEADER_SIZE + 4 * slot(HASH_MULTIPLIER)?)? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => slot(seed as u32)?,
        };
        let offset = word(&self.index, HEADER_SIZE + 4 * (self.table_length + slot))? as usize;
        let location = Location::parse(self.index.get(HEADER_SIZE + 8 * self.table_length + offset..)?)?;
        (self.path(&location)? == path).then_some(location)
    }

    fn path(&self, location: &Location) -> Option<String> {
        let mut path = String::new();
        for (separator, name) in ['/', '/', '/', '.'].into_iter().zip(location.names) {
            let name = self.string(name)?;
            if !name.is_empty() {
                path.push(separator);
                path.push_str(name);
            }
        }
        Some(path)
    }

    fn contents(&self, location: &Location) -> io::Result<Vec<u8>> {
        let start = location.offset.saturating_add(self.index.len() as u64);
        if location.compressed_size == 0 {
            return read_at(&self.file, start, location.size);
        }
        let packed = read_at(&self.file, start, location.compressed_size)?;
        let method = word(&packed, 20).and_then(|name| self.string(name as usize));
        match (word(&packed, 0), method, packed.get(COMPRESSED_HEADER_SIZE..)) {
            (Some(COMPRESSED_MAGIC), Some("zip"), Some(body)) => read_limited(ZlibDecoder::new(body), 0),
            _ => Err(io::Error::other("the image is compressed in a way other than zip")),
        }
    }

    fn string(&self, offset: usize) -> Option<&str> {
        let rest = self.index.get(self.strings.checked_add(offset)?..)?;
        str::from_utf8(rest.split(|&byte| byte == 0).next()?).ok()
    }
}

impl Location {
    /// Each attribute is a byte that holds its kind and length, then a big-endian value. Kind 0 ends them.
    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let mut values = [0; 32];
        while let &tag @ 8.. = bytes.split_off_first()? {
            let value = bytes.split_off(..=usize::from(tag & 7))?;
            values[usize::from(tag >> 3)] = value.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
        }
        let [_, module, parent, base, extension, offset, compressed_size, size, ..] = values;
        let names = [module, parent, base, extension].map(|name| name as usize);
        Some(Self { names, offset, compressed_size, size })
    }
}

/// An image has the byte order of the machine that it runs on.
fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_ne_bytes)
}

fn read_at(file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    if length > MAX_FILE_SIZE {
        return Err(damaged());
    }
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, offset)?;
    Ok(bytes)
}

fn damaged() -> io::Error {
    io::Error::other("not a JDK's image, or a damaged one")
}
