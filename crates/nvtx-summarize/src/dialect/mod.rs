//! Rewrites a regex from Python's dialect into that of `fancy_regex`.
//!
//! The two mostly agree, but where they do not, the same text silently means something else: `\<` is
//! a word boundary here, `[[]` an open class, and `[a&&b]` an intersection.

mod characters;

use std::fmt::Write;

/// What `$` matches, beside the ends of lines under `(?m)`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Dollar {
    AtEnd,
    OrBeforeLastNewline,
}

/// The flags that the translation carries out itself.
#[derive(Clone, Copy, Debug, Default)]
struct Flags {
    verbose: bool,
    ascii: bool,
}

/// What was translated last, which decides whether a quantifier may follow.
#[derive(Clone, Copy, Debug)]
enum Last {
    Nothing,
    Atom,
    /// A group that matches no text, and starts here in the output.
    EmptyGroup(usize),
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    flags: Flags,
    /// For each open group, the flags outside it and its start in the output.
    groups: Vec<(Flags, usize)>,
    last: Last,
    /// Whether anything but flags and comments has come.
    begun: bool,
}

pub(super) fn translate(source: &str, dollar: Dollar) -> Result<String, String> {
    let (flags, last) = (Flags::default(), Last::Nothing);
    let mut this = Translator {
        rest: source,
        out: String::new(),
        flags,
        groups: Vec::new(),
        last,
        begun: false,
    };
    while let Some(character) = this.next() {
        let last = std::mem::replace(&mut this.last, Last::Atom);
        match character {
            ' ' | '\t'..='\r' | '#' if this.flags.verbose => {
                if character == '#' {
                    this.rest = this.rest.split_once('\n').map_or("", |(_, rest)| rest);
                }
                this.last = last;
                continue;
            }
            '(' if this.eat("?#") => {
                this.until(')')?;
                this.last = last;
                continue;
            }
            '(' => {
                this.open_group()?;
                continue;
            }
            ')' => this.close_group()?,
            '[' => this.class()?,
            '\\' => this.escape_outside_class()?,
            '*' => this.quantifier(last, 0, None)?,
            '+' => this.quantifier(last, 1, None)?,
            '?' => this.quantifier(last, 0, Some(1))?,
            '{' => match this.bounds() {
                Some((min, max)) => this.quantifier(last, min, max)?,
                None => this.literal('{'),
            },
            '$' => this.unrepeatable(match dollar {
                Dollar::AtEnd => "$",
                Dollar::OrBeforeLastNewline => r"(?:$|(?=\n\z))",
            }),
            '^' => this.unrepeatable("^"),
            '|' => this.unrepeatable("|"),
            '.' => this.out.push('.'),
            other => this.literal(other),
        }
        this.begun = true;
    }
    if this.groups.is_empty() { Ok(this.out) } else { Err("a `(` is never closed".to_owned()) }
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes up to `most` ASCII characters that pass `test`.
    fn take(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.bytes().take(most).take_while(test).count());
        taken
    }

    fn until(&mut self, end: char) -> Result<&'a str, String> {
        let before;
        (before, self.rest) = self.rest.split_once(end).ok_or(format!("a `{end}` is missing"))?;
        Ok(before)
    }

    fn literal(&mut self, character: char) {
        let _ = write!(self.out, r"\x{{{:X}}}", u32::from(character));
    }

    fn unrepeatable(&mut self, text: &str) {
        self.out += text;
        self.last = Last::Nothing;
    }

    /// The rest of `{m}`, `{m,n}`, `{m,}` or `{,n}`. Any other brace is a literal.
    fn bounds(&mut self) -> Option<(u32, Option<u32>)> {
        let (inside, rest) = self.rest.split_once('}').filter(|(inside, _)| !inside.is_empty())?;
        let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
        if !min.bytes().chain(max.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        self.rest = rest;
        let number =
            |digits: &str| (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX));
        Some((number(min).unwrap_or(0), number(max)))
    }

    fn quantifier(&mut self, last: Last, min: u32, max: Option<u32>) -> Result<(), String> {
        if max.is_some_and(|max| max < min) {
            return Err("a repeat's minimum is above its maximum".to_owned());
        }
        let mode = ["?", "+"].into_iter().find(|mode| self.eat(mode)).unwrap_or("");
        let max = max.map_or(String::new(), |max| max.to_string());
        match last {
            Last::Nothing => return Err("there is nothing to repeat".to_owned()),
            Last::Atom => self.out += &format!("{{{min},{max}}}{mode}"),
            // `fancy_regex` refuses to repeat one, and once is as good as often.
            Last::EmptyGroup(start) if min == 0 => {
                self.out.insert_str(start, "(?:");
                self.out += "|)";
            }
            Last::EmptyGroup(_) => {}
        }
        self.last = Last::Nothing;
        Ok(())
    }

    /// After a `(`.
    fn open_group(&mut self) -> Result<(), String> {
        let outside = (self.flags, self.out.len());
        let opening = if !self.eat("?") {
            "(".to_owned()
        } else if let Some(kind) =
            [":", "=", "!", "<=", "<!", ">"].iter().find(|kind| self.eat(kind))
        {
            format!("(?{kind}")
        } else if self.eat("P<") {
            format!("(?P<{}>", group_name(self.until('>')?)?)
        } else if self.eat("P=") {
            let name = group_name(self.until(')')?)?;
            self.out += &format!("(?P={name})");
            return Ok(());
        } else if self.eat("(") {
            match self.until(')')? {
                number if number.parse::<u32>().is_ok() => format!("(?({number})"),
                name => format!("(?(<{}>)", group_name(name)?),
            }
        } else {
            let kept = self.read_flags()?;
            if self.eat(":") {
                format!("(?{kept}:")
            } else if !self.begun && self.eat(")") {
                self.unrepeatable(&if kept.is_empty() { kept } else { format!("(?{kept})") });
                return Ok(());
            } else {
                return Err("flags must come at the start, or as `(?flags:…)`".to_owned());
            }
        };
        self.groups.push(outside);
        self.unrepeatable(&opening);
        self.begun = true;
        Ok(())
    }

    /// Applies the flags `a`, `u` and `x`, and returns the others.
    fn read_flags(&mut self) -> Result<String, String> {
        let letters = self.take(usize::MAX, |byte| b"aimsux-".contains(byte));
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        if letters.is_empty() || letters.ends_with('-') || off.contains(['a', 'u', '-']) {
            return Err("an unknown kind of group follows `(?`".to_owned());
        }
        self.flags.verbose = on.contains('x') || self.flags.verbose && !off.contains('x');
        self.flags.ascii = on.contains('a') || self.flags.ascii && !on.contains('u');
        Ok(letters.replace(['a', 'u', 'x'], "").trim_end_matches('-').to_owned())
    }

    fn close_group(&mut self) -> Result<(), String> {
        let start;
        (self.flags, start) = self.groups.pop().ok_or("a `)` has no `(`")?;
        self.out.push(')');
        let group = &self.out[start..];
        if group == "(?:)" || ["(?=", "(?!", "(?<"].iter().any(|look| group.starts_with(look)) {
            self.last = Last::EmptyGroup(start);
        }
        Ok(())
    }
}

fn group_name(name: &str) -> Result<&str, String> {
    let is_name = name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|character| character.is_alphanumeric() || character == '_');
    if is_name { Ok(name) } else { Err(format!("`{name}` is no name for a group")) }
}
