//! The output's name, with Nsight's `%p`, `%h` and `%q{VAR}`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use crate::message::Usage;

/// A name that lacks only the process id, which goes between its parts.
#[derive(Debug)]
pub struct Pattern(Vec<Vec<u8>>);

impl Pattern {
    pub fn parse(name: &OsStr) -> Result<Self, Usage> {
        let wrong = |cause: &str| Usage(format!("--output {}: {cause}", name.display()));
        let (mut parts, mut part, mut rest) = (Vec::new(), Vec::new(), name.as_bytes());
        while let Some((&byte, after)) = rest.split_first() {
            rest = match (byte, after) {
                (b'%', [b'p', after @ ..]) => {
                    parts.push(std::mem::take(&mut part));
                    after
                }
                (b'%', [b'h', after @ ..]) => {
                    part.extend(rustix::system::uname().nodename().to_bytes());
                    after
                }
                (b'%', [b'q', b'{', after @ ..]) => {
                    let end = after.iter().position(|&byte| byte == b'}');
                    let (variable, after) =
                        after.split_at(end.ok_or_else(|| wrong("%q{ lacks its }"))?);
                    let variable = OsStr::from_bytes(variable);
                    let unset =
                        || wrong(&format!("the variable {} is not set", variable.display()));
                    part.extend(std::env::var_os(variable).ok_or_else(unset)?.as_bytes());
                    &after[1..]
                }
                (b'%', [b'%', after @ ..]) => {
                    part.push(b'%');
                    after
                }
                (b'%', _) => return Err(wrong("expected %p, %h, %q{VAR} or %%")),
                _ => {
                    part.push(byte);
                    after
                }
            };
        }
        parts.push(part);
        Ok(Self(parts))
    }

    pub fn path(&self, pid: u32) -> PathBuf {
        OsString::from_vec(self.0.join(pid.to_string().as_bytes())).into()
    }
}
