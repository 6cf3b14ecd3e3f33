//! Parses OOX by recursive descent.

use super::Dialect;
use super::syntax::*;
use super::tokens::Tokens;

/// The greatest height of the tree, in which each operator of a chain counts.
const DEEPEST: usize = 2000;
const MOST_DIGITS: usize = 10_000;

type Parsed<T> = Result<T, Fault>;

struct Parser<'a> {
    tokens: Tokens<'a>,
    dialect: Dialect,
    depth: usize,
}

pub fn parse(source: &str, dialect: Dialect) -> Parsed<Unit> {
    let mut parser = Parser { tokens: Tokens::new(source)?, dialect, depth: 0 };
    let mut unit = Unit::default();
    while !parser.tokens.peek(0).is_empty() {
        parser.class(&mut unit)?;
    }
    Ok(unit)
}

impl Parser<'_> {
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            fault(self.tokens.at(), format!("nested more than {DEEPEST} deep"))
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.tokens.expect(open)?;
        let parsed = parse(self)?;
        self.tokens.expect(close).map(|()| parsed)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.between("(", ")", |parser| {
            let mut items = Vec::new();
            while parser.tokens.peek(0) != ")" {
                items.push(item(parser)?);
                if !parser.tokens.eat(",") {
                    break;
                }
            }
            Ok(items)
        })
    }

    fn class(&mut self, unit: &mut Unit) -> Parsed<()> {
        self.tokens.expect("class")?;
        let mut class = Class { name: self.tokens.name()?, fields: Vec::new() };
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            let is_field = self.tokens.eat("-");
            let (kind, result) = if !is_field && self.tokens.peek(1) == "(" {
                (MethodKind::Constructor, Type::Class(class.name.text.clone()))
            } else {
                let kind = if !is_field && self.tokens.eat("static") {
                    MethodKind::Static
                } else {
                    MethodKind::Instance
                };
                (kind, if !is_field && self.tokens.eat("void") { Type::Void } else { self.type_()? })
            };
            let name = self.tokens.name()?;
            if is_field || kind == MethodKind::Instance && result != Type::Void && self.tokens.peek(0) != "("
            {
                self.tokens.expect(";")?;
                class.fields.push((result, name));
                continue;
            }
            let parameters = self.list(|parser| Ok((parser.type_()?, parser.tokens.name()?)))?;
            let (mut requires, mut ensures) = (Vec::new(), Vec::new());
            while let "requires" | "ensures" = self.tokens.peek(0) {
                let claims = if self.tokens.take() == "requires" { &mut requires } else { &mut ensures };
                claims.push(self.between("(", ")", Self::claim)?);
            }
            let (class, body) = (class.name.text.clone(), self.block()?);
            unit.methods.push(Method { class, name, kind, result, parameters, requires, ensures, body });
        }
        unit.classes.push(class);
        Ok(())
    }

    fn type_(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            let mut type_ = match parser.tokens.peek(0) {
                "int" => Type::Int,
                "bool" => Type::Bool,
                name if parser.tokens.is_name(0) => Type::Class(name.into()),
                _ => return parser.tokens.unexpected("a type"),
            };
            parser.tokens.take();
            while parser.tokens.peek(1) == "]" && parser.tokens.eat("[") {
                parser.tokens.take();
                parser.deepen()?;
                type_ = Type::Array(type_.into());
            }
            Ok(type_)
        })
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.between("{", "}", |parser| {
            let mut statements = Vec::new();
            while !matches!(parser.tokens.peek(0), "}" | "") {
                statements.push(parser.statement()?);
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        Ok(Statement { at: self.tokens.at(), kind: self.nested(Self::statement_kind)? })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        use StatementKind::*;
        let is_declaration = matches!(self.tokens.peek(0), "int" | "bool")
            || self.tokens.is_name(0)
                && (self.tokens.is_name(1) || [1, 2].map(|ahead| self.tokens.peek(ahead)) == ["[", "]"]);
        let kind = match self.tokens.peek(0) {
            "{" => return self.block().map(Block),
            ";" => Block(Vec::new()),
            _ if self.tokens.eat("if") => {
                let (condition, then) = (self.between("(", ")", Self::expr)?, self.statement()?);
                let otherwise =
                    self.tokens.eat("else").then(|| self.statement().map(Box::new)).transpose()?;
                _ = otherwise.is_none() && self.tokens.eat(";");
                return Ok(If(condition, then.into(), otherwise));
            }
            _ if self.tokens.eat("while") => {
                return Ok(While(self.between("(", ")", Self::expr)?, self.statement()?.into()));
            }
            _ if self.tokens.eat("return") => {
                Return((self.tokens.peek(0) != ";").then(|| self.expr()).transpose()?)
            }
            _ if self.tokens.eat("assert") => Assert(self.claim()?),
            _ if self.tokens.eat("assume") => Assume(self.claim()?),
            _ if is_declaration => Declare(
                self.type_()?,
                self.tokens.name()?,
                self.tokens.eat(":=").then(|| self.source()).transpose()?,
            ),
            _ if self.is_call() => Call(self.call()?),
            _ if self.tokens.is_name(0) => {
                let place = self.place()?;
                self.tokens.expect(":=")?;
                Assign(place, self.source()?)
            }
            _ => return self.tokens.unexpected("a statement"),
        };
        self.tokens.expect(";").map(|()| kind)
    }

    fn is_call(&self) -> bool {
        self.tokens.peek(1) == "." && self.tokens.peek(3) == "("
    }

    fn call(&mut self) -> Parsed<Call> {
        let target = self.tokens.name()?;
        self.tokens.expect(".")?;
        Ok(Call { target, method: self.tokens.name()?, arguments: self.list(Self::expr)? })
    }

    fn place(&mut self) -> Parsed<Place> {
        let name = self.tokens.name()?;
        Ok(match self.tokens.peek(0) {
            "[" => Place::Element(name, self.between("[", "]", Self::expr)?),
            _ if self.tokens.eat(".") => Place::Field(name, self.tokens.name()?),
            _ => Place::Variable(name),
        })
    }

    fn source(&mut self) -> Parsed<Source> {
        Ok(if self.tokens.peek(2) == "(" && self.tokens.eat("new") {
            let class = self.tokens.name()?;
            Source::New(Call { target: class.clone(), method: class, arguments: self.list(Self::expr)? })
        } else if self.tokens.eat("new") {
            Source::NewArray(self.type_()?, self.between("[", "]", Self::expr)?)
        } else if self.is_call() {
            Source::Call(self.call()?)
        } else if matches!(self.tokens.peek(1), "." | "[") {
            Source::Read(self.place()?)
        } else {
            Source::Value(self.expr()?)
        })
    }

    fn claim(&mut self) -> Parsed<Claim> {
        self.nested(|parser| {
            let mut quantifiers = Vec::new();
            while let "forall" | "exists" = parser.tokens.peek(0) {
                parser.deepen()?;
                let is_universal = parser.tokens.take() == "forall";
                let mut name =
                    |after| parser.tokens.name().and_then(|name| parser.tokens.expect(after).map(|()| name));
                quantifiers.push(Quantifier {
                    is_universal,
                    array: name(",")?,
                    index: name(",")?,
                    element: name(":")?,
                });
            }
            Ok(Claim { quantifiers, body: parser.expr()? })
        })
    }

    fn expr(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    /// The operator that comes next, and how tightly it binds.
    fn operator(&self) -> Option<(Operator, u8)> {
        use Operator::*;
        Some(match self.tokens.peek(0) {
            "==>" => (Implies, 0),
            "||" => (Or, 1),
            "&&" => (And, if self.dialect == Dialect::Jip { 1 } else { 2 }),
            "==" => (Equal, 3),
            "!=" => (Unequal, 3),
            "<" => (Less, 4),
            ">" => (Greater, 4),
            "<=" => (AtMost, 4),
            ">=" => (AtLeast, 4),
            "+" => (Add, 5),
            "-" => (Subtract, 5),
            "*" => (Multiply, 6),
            "/" => (Divide, 6),
            "%" => (Remainder, 6),
            _ => return None,
        })
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some((operator, level)) = parser.operator().filter(|&(_, level)| level >= loosest) {
                parser.tokens.take();
                parser.deepen()?;
                let groups_right = operator == Operator::Implies || parser.dialect == Dialect::Jip;
                let right = parser.binary(level + u8::from(!groups_right))?;
                left = Expr { at: left.at, kind: ExprKind::Binary(operator, [left, right].into()) };
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let at = self.tokens.at();
        let kind = match self.tokens.peek(0) {
            "(" => return self.between("(", ")", Self::expr),
            "true" | "false" => ExprKind::Bool(self.tokens.take() == "true"),
            _ if self.tokens.eat("null") => ExprKind::Null,
            _ if self.tokens.eat("-") => ExprKind::Negate(self.nested(Self::operand)?.into()),
            _ if self.tokens.eat("!") => ExprKind::Not(self.nested(Self::operand)?.into()),
            _ if self.tokens.eat("#") => ExprKind::Length(self.tokens.name()?),
            _ if self.tokens.is_name(0) && matches!(self.tokens.peek(1), "." | "[") => {
                return fault(
                    at,
                    "an expression cannot hold a field, an element or a call: assign it to a variable first",
                );
            }
            _ if self.tokens.is_name(0) => ExprKind::Variable(self.tokens.name()?),
            digits if digits.len() > MOST_DIGITS => {
                return fault(at, format!("more than {MOST_DIGITS} digits"));
            }
            digits => match digits.parse() {
                Ok(number) if self.tokens.eat(digits) => ExprKind::Int(number),
                _ => return self.tokens.unexpected("an expression"),
            },
        };
        Ok(Expr { kind, at })
    }
}
