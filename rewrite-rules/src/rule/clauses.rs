//! Reads what follows a rule's patterns: its side conditions and its claims.

use std::path::Path;

use relive_spec::model::Model;

use super::condition::{Condition, Scope, Test};
use super::lex::{Mistake, Token};
use super::parse::Parser;
use super::pattern::Hole;
use super::{Body, Claim, Models};
use crate::effects::{Effect, Object, Touch};

const TOUCHES: &[(&str, Touch)] = &[
    ("start", Touch::Start),
    ("end", Touch::End),
    ("read", Touch::Read),
    ("write", Touch::Write),
    ("access", Touch::Access),
    ("escape", Touch::Escape),
];

const EFFECTS: &[(&str, Effect)] = &[
    ("marker", Effect::Marker),
    ("call", Effect::Call),
    ("suspend", Effect::Suspend),
    ("exit", Effect::Exit),
];

impl Parser<'_> {
    pub(super) fn conditions(&mut self, body: &Body) -> Result<Vec<Condition>, Mistake> {
        let mut conditions = Vec::new();
        let mut more = self.tokens.eat("where");
        while more {
            let start = self.tokens.span().start;
            let test = self.test()?;
            let span = start..self.tokens.previous().end;
            if test.needs_pattern() && matches!(body, Body::Everywhere(_)) {
                let message = "this speaks of the place of a pattern, and `everywhere` has none";
                return Err(Mistake(message.to_owned(), span));
            }
            let words: Vec<_> = self.tokens.text[span].split_whitespace().collect();
            conditions.push(Condition {
                test,
                text: words.join(" "),
            });
            more = self.tokens.eat(",");
        }
        Ok(conditions)
    }

    fn test(&mut self) -> Result<Test, Mistake> {
        let states = [
            ("alive", Test::Alive as fn(_) -> _),
            ("dead", Test::Dead),
            ("marked", Test::Marked),
            ("once", Test::Once),
        ];
        Ok(if self.tokens.eat("no") {
            let (effect, scope) = (self.effect()?, self.scope()?);
            if effect == Effect::Exit && !matches!(scope, Scope::In(_)) {
                return Err(self
                    .tokens
                    .reject("`no exit` needs `in` and a statement variable".into()));
            }
            Test::No(effect, scope)
        } else if let Some(test) = self.tokens.choose(&states) {
            test(self.bound_object()?)
        } else if self.tokens.eat("apart") {
            Test::Apart(self.bound_object()?, self.bound_object()?)
        } else if self.tokens.eat("noundef") {
            let name = self.tokens.take(Token::Local, "a value")?;
            Test::NoUndef(
                self.known_value(&name[1..])
                    .ok_or_else(|| self.unbound("a value", name))?,
            )
        } else if self.tokens.eat("plain") {
            Test::Plain
        } else {
            let what = "a condition (no, alive, dead, marked, once, apart, noundef or plain)";
            return Err(self.tokens.expected(what));
        })
    }

    fn effect(&mut self) -> Result<Effect, Mistake> {
        if let Some(touch) = self.tokens.choose(TOUCHES) {
            return Ok(Effect::On(touch, self.bound_object()?));
        }
        let what = "start, end, read, write, access, escape, marker, call, suspend or exit";
        self.tokens
            .choose(EFFECTS)
            .ok_or_else(|| self.tokens.expected(what))
    }

    fn scope(&mut self) -> Result<Scope, Mistake> {
        if self.tokens.eat("in") {
            let name = self.tokens.take(Token::Word, "a statement variable")?;
            let hole = self.variables.holes.iter().position(|known| known == name);
            let hole = hole.ok_or_else(|| self.unbound("a statement variable", name))?;
            return Ok(Scope::In(Hole(hole)));
        }
        let scopes = [
            ("before", Scope::Before),
            ("after", Scope::After),
            ("elsewhere", Scope::Elsewhere),
            ("anywhere", Scope::Anywhere),
        ];
        match self.tokens.choose(&scopes) {
            Some(Scope::After) if self.tokens.eat("exit") => Ok(Scope::AfterExit),
            Some(scope) => Ok(scope),
            None => Err(self
                .tokens
                .expected("`in S`, before, after, `after exit`, elsewhere or anywhere")),
        }
    }

    fn bound_object(&mut self) -> Result<Object, Mistake> {
        let name = self.tokens.take(Token::Local, "an object, such as %a")?;
        let index = self
            .variables
            .objects
            .iter()
            .position(|known| *known == name[1..]);
        index
            .map(Object)
            .ok_or_else(|| self.unbound("an object", name))
    }

    fn unbound(&self, what: &str, name: &str) -> Mistake {
        self.tokens
            .reject(format!("`{name}` is not {what} of this rule's patterns"))
    }

    pub(super) fn claims(&mut self) -> Result<Vec<(Models, Claim)>, Mistake> {
        let mut claims: Vec<(Models, Claim)> = Vec::new();
        let keywords = [("sound", Claim::Sound), ("unsound", Claim::Unsound)];
        while let Some(claim) = self.tokens.choose(&keywords) {
            loop {
                let models = self.models()?;
                if claims.iter().any(|(claimed, _)| *claimed == models) {
                    return Err(self
                        .tokens
                        .reject("the rule already has a claim for this".into()));
                }
                claims.push((models, claim));
                if !self.tokens.eat(",") {
                    break;
                }
            }
        }
        Ok(claims)
    }

    fn models(&mut self) -> Result<Models, Mistake> {
        if self.tokens.eat("all") {
            return Ok(Models::All);
        }
        let name = match self.tokens.quoted() {
            Some(file) => file,
            None => self
                .tokens
                .take(Token::Word, "`all`, a built-in model or a quoted file")?,
        };
        let directory = self.path.parent().unwrap_or(Path::new(""));
        let model = Model::load_relative_to(name, directory);
        model
            .map(Models::One)
            .map_err(|error| self.tokens.reject(error.to_string()))
    }
}
