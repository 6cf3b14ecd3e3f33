//! Methods and types as the JVM spells them, `a/B.f:(I)V`, and as Soot does, `<a.B: void f(int)>`.

use wiretap_bytecode::descriptor::{PRIMITIVES, java_class, java_type};

/// A method whose types are descriptors.
#[derive(Debug, PartialEq)]
pub struct Method<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub result: &'a str,
}

impl<'a> Method<'a> {
    /// Reads the JVM's spelling.
    pub fn parse(text: &'a str) -> Option<Method<'a>> {
        let (member, mut rest) = text.rsplit_once(":(")?;
        let (class, name) = member.rsplit_once('.')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            parameters.push(take_type(&mut rest)?);
        }
        rest = &rest[1..];
        let result = take_type(&mut rest)?;
        rest.is_empty().then_some(Method { class, name, parameters, result })
    }

    pub fn for_jvm(&self) -> String {
        format!("{}.{}:({}){}", self.class, self.name, self.parameters.concat(), self.result)
    }

    pub fn for_soot(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| java_type(parameter)).collect();
        let (class, result) = (java_class(self.class), java_type(self.result));
        format!("<{class}: {result} {}({})>", self.name, parameters.join(","))
    }
}

/// The class of a method or field. Only the dot that ends it is a dot.
pub fn class_of(member: &str) -> &str {
    member.split_once('.').map_or(member, |(class, _)| class)
}

/// The descriptor of a class.
pub fn descriptor_of(class: &str) -> String {
    if class.starts_with('[') { class.into() } else { format!("L{class};") }
}

/// The reverse of [`descriptor_of`].
pub fn class_in(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(descriptor)
}

/// The JVM's spelling of a method that some tool has named.
pub fn normalised(text: &str) -> Option<String> {
    let text = text.trim();
    from_soot(text).or_else(|| {
        let (member, descriptor) = text.rsplit_once('(')?;
        let (class, name) = member.strip_suffix(':').unwrap_or(member).rsplit_once('.')?;
        let spelled = format!("{}.{}:({descriptor}", class.replace('.', "/"), name.trim_matches('"'));
        Method::parse(&spelled).is_some().then_some(spelled)
    })
}

fn from_soot(text: &str) -> Option<String> {
    // Soot puts quotes around the words that are reserved in Jimple.
    let text = text.strip_prefix('<')?.strip_suffix(")>")?.replace('\'', "");
    let (class, rest) = text.split_once(": ")?;
    let (result, rest) = rest.split_once(' ')?;
    let (name, parameters) = rest.rsplit_once('(')?;
    let parameters = parameters.split(',').map(str::trim).filter(|parameter| !parameter.is_empty());
    let parameters: String = parameters.map(from_java_type).collect();
    let spelled = format!("{}.{name}:({parameters}){}", class.replace('.', "/"), from_java_type(result));
    Method::parse(&spelled).is_some().then_some(spelled)
}

fn take_type<'a>(text: &mut &'a str) -> Option<&'a str> {
    let element = text.trim_start_matches('[');
    let is_primitive = PRIMITIVES.iter().any(|(letter, _)| element.starts_with(letter));
    let length = if is_primitive { 1 } else { element.strip_prefix('L')?.find(';')? + 2 };
    let (taken, rest) = text.split_at(text.len() - element.len() + length);
    *text = rest;
    Some(taken)
}

fn from_java_type(name: &str) -> String {
    let element = name.trim_end_matches("[]");
    let primitive = PRIMITIVES.iter().find(|(_, known)| *known == element);
    let letters = primitive.map_or_else(|| descriptor_of(&element.replace('.', "/")), |(l, _)| (*l).into());
    "[".repeat((name.len() - element.len()) / 2) + &letters
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_spellings_of_other_tools_are_understood() {
        let ours = "a/to/B.<init>:(I[[La/C;)V";
        assert_eq!(Method::parse(ours).unwrap().for_soot(), "<a.to.B: void <init>(int,a.C[][])>");
        for theirs in [
            "<a.'to'.B: void <init>(int, a.C[][])>",
            " a.to.B.<init>(I[[La/C;)V",
            "a/to/B.\"<init>\":(I[[La/C;)V",
        ] {
            assert_eq!(normalised(theirs).as_deref(), Some(ours), "{theirs}");
        }
        assert_eq!(normalised("a.B.f(int)"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_method_survives_both_spellings(
            text in r"[a-cé$/]{1,5}\.[a-c<>$]{1,4}:\((\[{0,2}([IJZ]|L[A-Lé/]{1,4};)){0,3}\)(V|\[?L[A-L]{1,3};)",
        ) {
            let method = Method::parse(&text).unwrap();
            prop_assert_eq!(&method.for_jvm(), &text);
            prop_assert_eq!(normalised(&method.for_soot()), Some(text));
        }

        #[test]
        fn whatever_is_accepted_is_a_method(text in r"<?[aé.]{0,3}(: |:)?[é .]{0,3}\([IL;\[\],é]{0,5}\)[V>L;]{0,2}") {
            prop_assert!(normalised(&text).is_none_or(|spelled| Method::parse(&spelled).is_some()));
        }
    }
}
