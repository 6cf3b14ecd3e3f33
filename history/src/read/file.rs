//! Reads blocks at known offsets, and names the file and offset in errors.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::error::Flaw;
use crate::format::block::Head;
use crate::format::preamble;
use crate::{Error, Problem};

/// A block whose head has been read.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub offset: u64,
    pub head: Head,
}

impl Block {
    /// The offset of the next block.
    pub fn end(&self) -> u64 {
        self.offset + self.head.block_size()
    }
}

/// A file with a good preamble. Reads name their offset, so any number of threads can share it.
#[derive(Debug)]
pub struct HistoryFile {
    pub path: PathBuf,
    pub size: u64,
    file: File,
}

impl HistoryFile {
    pub fn open(path: PathBuf) -> Result<HistoryFile, Error> {
        let open = || {
            // Opening a pipe could block for ever.
            if !fs::metadata(&path)?.is_file() {
                return Err(Problem::NotAHistory);
            }
            Ok(File::open(&path)?)
        };
        match open() {
            Ok(file) => HistoryFile::new(file, path),
            Err(problem) => Err(Error { path, problem }),
        }
    }

    pub fn new(file: File, path: PathBuf) -> Result<HistoryFile, Error> {
        let check = || {
            let size = file.metadata()?.len();
            let start = &mut [0; preamble::SIZE][..size.min(preamble::SIZE as u64) as usize];
            file.read_exact_at(start, 0)?;
            preamble::check(start).map(|()| size)
        };
        match check() {
            Ok(size) => Ok(HistoryFile { path, size, file }),
            Err(problem) => Err(Error { path, problem }),
        }
    }

    pub fn error(&self, problem: impl Into<Problem>) -> Error {
        Error { path: self.path.clone(), problem: problem.into() }
    }

    /// The block at `offset`; `None` if the file ends before the block does.
    ///
    /// A head of zeros is such an end too: space that was reserved or lost its data to a power cut.
    pub fn block(&self, offset: u64) -> Result<Option<Block>, Error> {
        let mut bytes = [0; Head::SIZE];
        if self.size.saturating_sub(offset) >= Head::SIZE as u64 {
            self.read(&mut bytes, offset)?;
        }
        if bytes == [0; Head::SIZE] {
            return Ok(None);
        }
        let head = Head::decode(&bytes, offset).map_err(|flaw| self.error(flaw.at(offset)))?;
        Ok(Some(Block { offset, head }).filter(|block| block.end() <= self.size))
    }

    /// A block's payload as it is stored, unchecked.
    pub fn stored(&self, block: &Block) -> Result<Vec<u8>, Error> {
        let mut stored = vec![0; block.head.stored_len as usize];
        self.read(&mut stored, block.offset + Head::SIZE as u64)?;
        Ok(stored)
    }

    pub fn verify(&self, block: &Block) -> Result<(), Error> {
        self.locate(block, block.head.verify(&self.stored(block)?))
    }

    /// A block's payload, checked and decompressed.
    pub fn payload(&self, block: &Block) -> Result<Vec<u8>, Error> {
        self.locate(block, block.head.unpack(self.stored(block)?))
    }

    /// What `decode` makes of a block's payload.
    pub fn decode<T>(
        &self,
        block: &Block,
        decode: impl FnOnce(&[u8]) -> Result<T, Flaw>,
    ) -> Result<T, Error> {
        self.locate(block, decode(&self.payload(block)?))
    }

    /// Blames any flaw on `block`.
    pub fn locate<T>(&self, block: &Block, result: Result<T, Flaw>) -> Result<T, Error> {
        result.map_err(|flaw| self.error(flaw.at(block.offset)))
    }

    fn read(&self, bytes: &mut [u8], offset: u64) -> Result<(), Error> {
        self.file.read_exact_at(bytes, offset).map_err(|error| self.error(error))
    }
}
