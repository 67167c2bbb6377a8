//! The arguments that the macros share.

use proc_macro2::{Group, Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Result, Token};

use crate::color::Color;
use crate::fields::{self, Field, Fields};
use crate::template::Template;
use crate::tokens;
use crate::value::{Domain, Name, Value};

/// What is annotated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Function,
    ImplBlock,
    Task,
    Scope,
    Mark,
    Counter,
}

impl Target {
    fn keys(self) -> &'static [&'static str] {
        #[rustfmt::skip]
        const ALL: [&str; 12] = [
            "name", "domain", "payload", "fields", "color", "category", "level", "crate", "sync",
            "polls", "err", "skip",
        ];
        match self {
            Self::Function => &ALL,
            Self::ImplBlock => &ALL[1..11],
            Self::Task => &ALL[..9],
            Self::Scope | Self::Mark => &ALL[..8],
            Self::Counter => &["domain", "level", "unit", "crate"],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Function => "`#[nvtx_range]`",
            Self::ImplBlock => "`#[nvtx_range]` on an `impl` block",
            Self::Task => "`nvtx_task!`",
            Self::Scope => "`nvtx_scope!`",
            Self::Mark => "`nvtx_mark!`",
            Self::Counter => "`nvtx_counter!`",
        }
    }
}

#[derive(Default)]
pub(crate) struct Args {
    pub name: Option<Name>,
    pub domain: Option<Domain>,
    pub payload: Option<TokenStream>,
    pub fields: Option<Fields>,
    pub unit: Option<TokenStream>,
    pub color: Option<Color>,
    pub category: Option<TokenStream>,
    pub level: Option<Ident>,
    pub runtime: Option<TokenStream>,
    pub polls: Option<Span>,
    pub err: Option<Span>,
    pub sync: Option<Span>,
    pub skip: bool,
}

impl Args {
    /// Parses to the end of the input or, for a task, up to its job.
    pub(crate) fn parse(input: ParseStream<'_>, target: Target) -> Result<Self> {
        let (mut args, mut seen) = (Self::default(), Vec::new());
        if matches!(target, Target::Scope | Target::Mark) && !input.is_empty() && !has_key(input) {
            args.name = Some(input.parse::<Value>()?.name()?);
            seen.push("name".to_owned());
            end_argument(input)?;
        }
        if target == Target::Counter {
            args.set_counter(input)?;
        }
        let is_argument = || has_key(input) || has_flag(input) || has_fields(input);
        while !input.is_empty() && (target != Target::Task || is_argument()) {
            let key = parse_key(input, target)?;
            let word = key.to_string();
            if seen.contains(&word) {
                return Err(Error::new(key.span(), format!("`{word}` is given twice; keep one")));
            }
            args.set(&key, input, target)?;
            if args.skip && !seen.is_empty() {
                return Err(Error::new(key.span(), "`skip` stands alone: `#[nvtx_range(skip)]`"));
            }
            seen.push(word);
            end_argument(input)?;
        }
        args.check_fields(target)?;
        Ok(args)
    }

    /// A counter begins with its name and its value, which stands as the payload.
    fn set_counter(&mut self, input: ParseStream<'_>) -> Result<()> {
        let expect_value = || {
            let message = "expected a name and a value: `nvtx_counter!(\"queued\", queue.len())`";
            if input.is_empty() || has_key(input) {
                Err(input.error(message))
            } else {
                input.parse::<Value>()
            }
        };
        let name = expect_value()?;
        let many =
            name.error("a counter's name cannot interpolate; `Domain::counter` takes any name");
        self.name = match name.name()? {
            Name::Interpolated(_) => return Err(many),
            name => Some(name),
        };
        end_argument(input)?;
        self.payload = Some(expect_value()?.tokens);
        end_argument(input)
    }

    fn check_fields(&self, target: Target) -> Result<()> {
        let fields = self.fields.iter().flat_map(|fields| &fields.list);
        if let Some(late) = fields.clone().find(|field| field.is_late() && target == Target::Mark) {
            return Err(Error::new(
                late.span,
                "a mark is an instant, so its fields need their values now",
            ));
        }
        let variables = self.template().map_or(0, |template| template.parts.len());
        fields::check_count(variables + fields.count(), Span::call_site())
    }

    pub(crate) fn template(&self) -> Option<&Template> {
        if let Some(Name::Interpolated(template)) = &self.name { Some(template) } else { None }
    }

    /// The fields that have a value from the start.
    pub(crate) fn given_fields(&self) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().flat_map(|fields| &fields.list).filter(|field| !field.is_late())
    }

    fn set(&mut self, key: &Ident, input: ParseStream<'_>, target: Target) -> Result<()> {
        let value = || {
            if input.parse::<Token![=]>().is_err() || input.is_empty() || input.peek(Token![,]) {
                return Err(Error::new(key.span(), format!("`{key}` needs a value: `{key} = …`")));
            }
            input.parse::<Value>()
        };
        match key.to_string().as_str() {
            "polls" | "err" | "sync" | "skip" if input.peek(Token![=]) => {
                return Err(input.error(format!("`{key}` is a flag, and takes no value")));
            }
            "polls" => self.polls = Some(key.span()),
            "err" => self.err = Some(key.span()),
            "sync" => self.sync = Some(key.span()),
            "fields" => self.fields = Some(Fields::parse_list(key, input)?),
            "unit" => self.unit = Some(value()?.text("bytes")?),
            "skip" => self.skip = true,
            "name" => self.name = Some(value()?.name()?),
            "domain" => self.domain = Some(value()?.domain()?),
            "payload" => self.payload = Some(value()?.tokens),
            "category" => self.category = Some(value()?.text("io")?),
            "level" => self.level = Some(value()?.level()?),
            "crate" => self.runtime = Some(value()?.path()?),
            _color => {
                let value = value()?;
                self.color = Some(value.color()?);
                if target == Target::Mark && self.opens_call() {
                    return Err(value.error(
                        "a mark cannot open a call; `color = inherit` takes the current call's colour",
                    ));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn opens_call(&self) -> bool {
        self.color == Some(Color::Auto)
    }

    /// Whether the payload may read `variable`.
    pub(crate) fn payload_reads(&self, variable: &Ident) -> bool {
        self.payload.as_ref().is_some_and(|payload| tokens::reads(payload, variable))
    }

    /// Whether the name interpolates `variable`.
    pub(crate) fn name_reads(&self, variable: &Ident) -> bool {
        self.template().is_some_and(|template| template.reads(variable))
    }

    pub(crate) fn reads(&self, variable: &Ident) -> bool {
        self.payload_reads(variable)
            || self.name_reads(variable)
            || self.given_fields().any(|field| field.reads(variable))
    }
}

/// `fields(…)` and a comma, with more to come. Without, it is a call that gives a task its job.
fn has_fields(input: ParseStream<'_>) -> bool {
    let rest = input.fork();
    rest.parse::<Ident>().is_ok_and(|word| word == "fields")
        && rest.parse::<Group>().is_ok()
        && rest.parse::<Token![,]>().is_ok()
        && !rest.is_empty()
}

fn has_key(input: ParseStream<'_>) -> bool {
    input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==])
}

/// A word and a comma, with more to come.
fn has_flag(input: ParseStream<'_>) -> bool {
    let rest = input.fork();
    rest.call(Ident::parse_any).is_ok() && rest.parse::<Token![,]>().is_ok() && !rest.is_empty()
}

fn parse_key(input: ParseStream<'_>, target: Target) -> Result<Ident> {
    let span = input.span();
    let problem = match input.call(Ident::parse_any) {
        Ok(key) if target.keys().iter().any(|known| key == known) => return Ok(key),
        Ok(key) => format!("unknown argument `{key}`"),
        Err(_) => "expected `key = value`".to_owned(),
    };
    let keys: Vec<_> = target.keys().iter().map(|key| format!("`{key}`")).collect();
    Err(Error::new(span, format!("{problem}; {} takes {}", target.description(), keys.join(", "))))
}

fn end_argument(input: ParseStream<'_>) -> Result<()> {
    if input.is_empty() { Ok(()) } else { input.parse::<Token![,]>().map(drop) }
}
