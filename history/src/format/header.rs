//! The header as JSON, and the spellings of the fields that JSON has no type for.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::journal::State;
use crate::error::Flaw;
use crate::{Header, Kind, Kinds};

/// The payload, padded so that the state words of the journals after it are aligned.
pub fn encode(header: &Header) -> serde_json::Result<Vec<u8>> {
    let mut json = serde_json::to_vec(header)?;
    json.resize(json.len().next_multiple_of(State::SIZE), b' ');
    Ok(json)
}

/// Ignores fields that later releases add. Sound JSON that means nothing here is theirs too.
pub fn decode(payload: &[u8]) -> Result<Header, Flaw> {
    serde_json::from_slice(payload).map_err(|error| match error.is_data() {
        true => Flaw::Unknown("setting in its header"),
        false => Flaw::Damaged("the header is not JSON"),
    })
}

/// A string of the operating system: text if it is UTF-8, and otherwise an array of bytes.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    Text(String),
    Bytes(Vec<u8>),
}

/// A type with a stored form of its own, which `#[serde(with = "stored")]` selects.
pub trait Stored: Sized {
    type Form: Serialize + for<'de> Deserialize<'de>;
    fn store(&self) -> Self::Form;
    fn load(form: Self::Form) -> Option<Self>;
}

pub fn serialize<T: Stored, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.store().serialize(serializer)
}

pub fn deserialize<'de, T: Stored, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::load(T::Form::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("malformed value"))
}

/// Hexadecimal, since few JSON readers keep 128 bits.
impl Stored for u128 {
    type Form = String;
    fn store(&self) -> String {
        format!("{self:032x}")
    }
    fn load(digits: String) -> Option<u128> {
        u128::from_str_radix(&digits, 16).ok()
    }
}

/// The kinds' names. Those of later releases are left out.
impl Stored for Kinds {
    type Form = Vec<String>;
    fn store(&self) -> Vec<String> {
        self.iter().map(|kind| kind.name().into()).collect()
    }
    fn load(names: Vec<String>) -> Option<Kinds> {
        let listed = |kind: &Kind| names.iter().any(|name| name == kind.name());
        Some(Kinds::of(&Kind::ALL.iter().copied().filter(listed).collect::<Vec<_>>()))
    }
}

impl From<&OsStr> for OsText {
    fn from(string: &OsStr) -> OsText {
        string
            .to_str()
            .map_or_else(|| OsText::Bytes(string.as_bytes().into()), |text| OsText::Text(text.into()))
    }
}

impl Stored for OsString {
    type Form = OsText;
    fn store(&self) -> OsText {
        self.as_os_str().into()
    }
    fn load(form: OsText) -> Option<OsString> {
        Some(match form {
            OsText::Text(text) => text.into(),
            OsText::Bytes(bytes) => OsString::from_vec(bytes),
        })
    }
}

impl Stored for std::path::PathBuf {
    type Form = OsText;
    fn store(&self) -> OsText {
        self.as_os_str().into()
    }
    fn load(form: OsText) -> Option<Self> {
        OsString::load(form).map(Self::from)
    }
}

/// An environment variable.
impl Stored for (OsString, Option<OsString>) {
    type Form = (OsText, Option<OsText>);
    fn store(&self) -> Self::Form {
        (self.0.store(), self.1.as_ref().map(Stored::store))
    }
    fn load((name, value): Self::Form) -> Option<Self> {
        Some((OsString::load(name)?, value.and_then(OsString::load)))
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;
    fn store(&self) -> Self::Form {
        self.iter().map(T::store).collect()
    }
    fn load(form: Self::Form) -> Option<Self> {
        form.into_iter().map(T::load).collect()
    }
}
