//! Fields and methods, each with the class that declares it.

use std::fmt;
use std::ops::Deref;

use wiretap_bytecode::{Code, Member, decode_utf8};

use crate::Class;

macro_rules! member {
    ($(#[$doc:meta])* $name:ident in $table:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name {
            /// The class that declares it.
            pub class: Class,
            /// Its place among those that the class declares.
            pub index: u16,
        }

        impl $name {
            /// Whether it has any of these [`access`](wiretap_bytecode::access) flags.
            pub fn is(self, flags: u16) -> bool {
                self.access & flags != 0
            }
        }

        impl Deref for $name {
            type Target = Member<'static>;

            fn deref(&self) -> &Self::Target {
                &self.class.file.$table[usize::from(self.index)]
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}.{}", self.class, decode_utf8(self.name))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{self}:{}", decode_utf8(self.descriptor))
            }
        }
    };
}

member! {
    /// A declared field, shown as `java.lang.System.out`.
    Field in fields
}

member! {
    /// A declared method, shown as `java.lang.String.length`.
    Method in methods
}

impl Method {
    /// The method's code, parsed anew. Abstract and native methods have none.
    pub fn code(self) -> wiretap_bytecode::Result<Option<Code<'static>>> {
        self.class.file.code(&self)
    }
}
