//! Classes of characters, and escapes.

use super::Translator;

enum Escape {
    Literal(char),
    /// Such as `\d`, already translated.
    Class(String),
}

impl Translator<'_> {
    /// After a `[`.
    pub(super) fn class(&mut self) -> Result<(), String> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        // A `]` that comes first is a member.
        loop {
            let first = self.member()?;
            let is_range = !self.rest.starts_with("-]") && self.eat("-");
            match (first, is_range.then(|| self.member()).transpose()?) {
                (Escape::Literal(only), None) => self.literal(only),
                (Escape::Class(class), None) => self.out += &class,
                (Escape::Literal(from), Some(Escape::Literal(to))) if from <= to => {
                    self.literal(from);
                    self.out.push('-');
                    self.literal(to);
                }
                _ => return Err("a range of characters is not in order".to_owned()),
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn member(&mut self) -> Result<Escape, String> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            other => Ok(Escape::Literal(other)),
        }
    }

    pub(super) fn escape_outside_class(&mut self) -> Result<(), String> {
        const WORD: &str = "[[:word:]]";
        let is_octal = self.rest.bytes().take(3).filter(is_octal_digit).count() == 3;
        if !is_octal && self.rest.starts_with(|digit| matches!(digit, '1'..='9')) {
            let group = self.take(2, u8::is_ascii_digit);
            self.out += &format!(r"(?:\{group})");
        } else if let Some(letter) =
            ["A", "Z", "z", "b", "B"].into_iter().find(|letter| self.eat(letter))
        {
            self.unrepeatable(&match (letter, self.flags.ascii) {
                ("Z", _) => r"\z".to_owned(),
                ("b", true) => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
                ("B", true) => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
                _ => format!(r"\{letter}"),
            });
        } else {
            match self.escape()? {
                Escape::Literal(character) => self.literal(character),
                Escape::Class(class) => self.out += &class,
            }
        }
        Ok(())
    }

    /// After a `\`, those escapes that also exist within a class.
    fn escape(&mut self) -> Result<Escape, String> {
        let code = |digits: &str, radix: u32| {
            let character = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
            character.map(Escape::Literal).ok_or(format!("`{digits}` is no character's code"))
        };
        if let digits @ [_, ..] = self.take(3, is_octal_digit).as_bytes() {
            return code(&String::from_utf8_lossy(digits), 8);
        }
        let letter = self.next().ok_or("it ends in a `\\`")?;
        let ascii_class = |name: &str| {
            Escape::Class(format!("[{}[:{name}:]]", if letter.is_uppercase() { "^" } else { "" }))
        };
        Ok(match letter {
            'd' | 'D' if self.flags.ascii => ascii_class("digit"),
            's' | 'S' if self.flags.ascii => ascii_class("space"),
            'w' | 'W' if self.flags.ascii => ascii_class("word"),
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => Escape::Class(format!(r"\{letter}")),
            'x' | 'u' | 'U' => {
                let length = if letter == 'x' {
                    2
                } else if letter == 'u' {
                    4
                } else {
                    8
                };
                let digits = self.take(length, u8::is_ascii_hexdigit);
                if digits.len() < length {
                    return Err(format!("`\\{letter}` needs {length} hex digits"));
                }
                code(digits, 16)?
            }
            'a' => Escape::Literal('\x07'),
            'b' => Escape::Literal('\x08'),
            'f' => Escape::Literal('\x0C'),
            'n' => Escape::Literal('\n'),
            'r' => Escape::Literal('\r'),
            't' => Escape::Literal('\t'),
            'v' => Escape::Literal('\x0B'),
            _ if letter.is_ascii_alphanumeric() => {
                return Err(format!("`\\{letter}` is not known"));
            }
            _ => Escape::Literal(letter),
        })
    }
}

fn is_octal_digit(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'7')
}
