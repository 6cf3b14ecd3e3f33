//! Which classes are traced: the program's, as `include` and `ignoredprefixes` narrow or widen that.

use crate::options::{ClassOptions, Prefixes};

/// Where the JDK's own classes are, for when only a name is at hand.
const JDK_PACKAGES: [&[u8]; 8] =
    [b"java/", b"javax/", b"jdk/", b"sun/", b"com/sun/", b"org/w3c/dom/", b"org/xml/sax/", b"org/ietf/jgss/"];

pub struct Selection {
    include: Option<Prefixes>,
    ignored: Option<Prefixes>,
    traces_jdk: bool,
}

impl Selection {
    pub fn new(options: &ClassOptions) -> Selection {
        // A name stands for a package, or for a class and those nested in it.
        let prefixes =
            options.included.iter().flat_map(|name| ['/', '$', ';'].map(|end| format!("{name}{end}")));
        let (include, ignored) =
            ((!options.included.is_empty()).then(|| prefixes.collect()), options.ignored.clone());
        let includes_jdk =
            options.included.iter().any(|name| is_named_like_jdk(format!("{name}/").as_bytes()));
        let traces_jdk = ignored.as_ref().map_or(includes_jdk, |ignored| !ignored.cover(b"java/"));
        Selection { include, ignored, traces_jdk }
    }

    /// Whether any of the JDK's own classes may be traced.
    pub fn traces_jdk(&self) -> bool {
        self.traces_jdk
    }

    /// Whether the options leave a class of this name to be traced.
    pub fn allows(&self, class: &[u8]) -> bool {
        self.ignored.as_ref().is_none_or(|ignored| !ignored.cover(class))
            && self.include.as_ref().is_none_or(|include| include.cover(&[class, b";"].concat()))
    }

    /// Whether a class that an instruction names is, by its name, one that is not traced.
    pub fn ignores_by_name(&self, class: &[u8]) -> bool {
        !matches!(class, [] | [b'[', ..])
            && (!self.allows(class) || !self.traces_jdk && is_named_like_jdk(class))
    }
}

fn is_named_like_jdk(class: &[u8]) -> bool {
    JDK_PACKAGES.iter().any(|package| class.starts_with(package))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;

    fn selection(options: &str) -> Selection {
        Selection::new(&Options::knowing(&[]).with(options.as_bytes(), &[]).unwrap().classes)
    }

    #[test]
    fn the_jdk_is_traced_only_on_request() {
        for (options, expected) in [
            ("", false),
            ("ignoredprefixes=java/+sun/+org/junit/", false),
            ("ignoredprefixes=sun/", true),
            ("ignoredprefixes=", true),
            ("ignoredprefixes=java/lang/", true),
            ("include=org.acme", false),
            ("include=org.acme+java.util", true),
        ] {
            assert_eq!(selection(options).traces_jdk(), expected, "{options}");
        }
    }

    #[test]
    fn include_takes_whole_packages_and_classes() {
        let selection = selection("include=org.acme.*+Main,ignoredprefixes=java/+org/acme/gen");
        for (class, expected) in [
            ("org/acme/A", true),
            ("org/acme/b/C", true),
            ("org/acmes/A", false),
            ("org/acme/generated/A", false),
            ("Main", true),
            ("Main$1", true),
            ("Mainly", false),
        ] {
            assert_eq!(selection.allows(class.as_bytes()), expected, "{class}");
        }
    }
}
