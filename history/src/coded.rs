//! Enumerations whose values have a code in histories, and a name in what commands print.

/// Declares one. `$number` is the type that its codes are read as.
macro_rules! coded {
    (
        $(#[$about:meta])*
        $enum:ident from $number:ty;
        $($(#[$doc:meta])* $value:ident = $code:literal $name:literal,)*
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $enum {
            $($(#[$doc])* $value = $code,)*
        }

        impl $enum {
            /// Every value, in order of code.
            pub const ALL: &[$enum] = &[$($enum::$value,)*];

            /// The name that commands print.
            pub fn name(self) -> &'static str {
                match self {
                    $($enum::$value => $name,)*
                }
            }

            /// The value with this code, if this release knows one.
            #[inline]
            pub const fn from_code(code: $number) -> Option<$enum> {
                match code {
                    $($code => Some($enum::$value),)*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use coded;
