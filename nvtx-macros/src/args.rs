//! The arguments that all four macros share.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Result, Token};

use crate::color::Color;
use crate::tokens;
use crate::value::{self, Domain, Name, Value};

/// What is annotated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Function,
    ImplBlock,
    Task,
    Scope,
    Mark,
}

impl Target {
    fn keys(self) -> &'static [&'static str] {
        const ALL: [&str; 9] =
            ["name", "domain", "payload", "color", "category", "level", "crate", "polls", "skip"];
        match self {
            Self::Function => &ALL,
            Self::ImplBlock => &ALL[1..8],
            Self::Task | Self::Scope | Self::Mark => &ALL[..7],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Function => "`#[nvtx_range]`",
            Self::ImplBlock => "`#[nvtx_range]` on an `impl` block",
            Self::Task => "`nvtx_task!`",
            Self::Scope => "`nvtx_scope!`",
            Self::Mark => "`nvtx_mark!`",
        }
    }
}

#[derive(Default)]
pub(crate) struct Args {
    pub name: Option<Name>,
    pub domain: Option<Domain>,
    pub payload: Option<TokenStream>,
    pub color: Option<Color>,
    pub category: Option<TokenStream>,
    pub level: Option<Ident>,
    pub runtime: Option<TokenStream>,
    pub polls: Option<Span>,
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
        while !input.is_empty() && (target != Target::Task || has_key(input) || has_flag(input)) {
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
        Ok(args)
    }

    fn set(&mut self, key: &Ident, input: ParseStream<'_>, target: Target) -> Result<()> {
        let value = || {
            if input.parse::<Token![=]>().is_err() || input.is_empty() || input.peek(Token![,]) {
                return Err(Error::new(key.span(), format!("`{key}` needs a value: `{key} = …`")));
            }
            input.parse::<Value>()
        };
        match key.to_string().as_str() {
            "polls" | "skip" if input.peek(Token![=]) => {
                return Err(input.error(format!("`{key}` is a flag, and takes no value")));
            }
            "polls" => self.polls = Some(key.span()),
            "skip" => self.skip = true,
            "name" => self.name = Some(value()?.name()?),
            "domain" => self.domain = Some(value()?.domain()?),
            "payload" => self.payload = Some(value()?.tokens),
            "category" => self.category = Some(value()?.category()?),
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
        let mut read = Vec::new();
        tokens::variables(self.payload.clone().unwrap_or_default(), &mut read);
        read.iter().any(|word| word.unraw() == variable.unraw())
    }

    /// Whether the name interpolates `variable`.
    pub(crate) fn name_reads(&self, variable: &Ident) -> bool {
        matches!(&self.name, Some(Name::Interpolated(format))
            if value::interpolated_variables(format).iter().any(|name| variable.unraw() == name))
    }

    pub(crate) fn reads(&self, variable: &Ident) -> bool {
        self.payload_reads(variable) || self.name_reads(variable)
    }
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
