//! Paths as they appear in the reports. They come from another machine, so they need not exist.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use foldhash::HashMap;

/// As many links as Linux follows in one path. A loop is left unresolved.
const MAX_LINKS: usize = 40;
/// Longer than any path that can exist.
const MAX_LENGTH: usize = 4096;

#[derive(Clone, Debug)]
enum Found {
    Link(PathBuf),
    Other,
    /// So there is nothing below it either.
    Nothing,
}

/// Resolves paths, and asks the file system about each place only once.
#[derive(Debug, Default)]
pub(super) struct Resolver {
    found: HashMap<OsString, Found>,
}

impl Resolver {
    /// An absolute `path` without `.`, `..` or symbolic links.
    pub(super) fn resolve(&mut self, path: &Path) -> PathBuf {
        let (mut resolved, mut links) = (PathBuf::new(), 0);
        self.append(&mut resolved, path, &mut links);
        resolved
    }

    fn append(&mut self, resolved: &mut PathBuf, path: &Path, links: &mut usize) {
        // How many of the last components are known not to exist.
        let mut missing = 0usize;
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    resolved.pop();
                    missing = missing.saturating_sub(1);
                }
                Component::Prefix(_) | Component::RootDir => resolved.push(component),
                Component::Normal(name) => {
                    resolved.push(name);
                    match if missing > 0 { Found::Nothing } else { self.look_at(resolved) } {
                        Found::Link(target) if *links < MAX_LINKS => {
                            *links += 1;
                            resolved.pop();
                            self.append(resolved, &target, links);
                        }
                        Found::Nothing => missing += 1,
                        Found::Link(_) | Found::Other => {}
                    }
                }
            }
        }
    }

    fn look_at(&mut self, path: &Path) -> Found {
        if path.as_os_str().len() > MAX_LENGTH {
            return Found::Nothing;
        }
        if let Some(found) = self.found.get(path.as_os_str()) {
            return found.clone();
        }
        let found = match fs::read_link(path) {
            Ok(target) => Found::Link(target),
            Err(error) if error.kind() == ErrorKind::NotFound => Found::Nothing,
            Err(_) => Found::Other,
        };
        self.found.insert(path.into(), found.clone());
        found
    }

    /// `text` relative to `root`, if it is an absolute path that leads below it.
    pub(super) fn below(&mut self, root: &Path, text: &str) -> Option<String> {
        let resolved = self.resolve(Some(Path::new(text)).filter(|path| path.is_absolute())?);
        let relative = resolved.strip_prefix(root).ok()?;
        Some(if relative.as_os_str().is_empty() { ".".to_owned() } else { with_slashes(relative) })
    }
}

/// `path` as text, with `/` between its parts on every system.
pub(super) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The header that a generated test, `…/headers/TARGET/HEADER.cu`, compiles; else `input` itself.
pub(super) fn tested_header(input: &str) -> &str {
    let after_target = || Some(input.split_once("/headers/")?.1.split_once('/')?.1);
    let Some(header) = after_target() else { return input };
    let endings = [".cu", ".cpp", ".cxx", ".cc", ".c"];
    endings.into_iter().find_map(|ending| header.strip_suffix(ending)).unwrap_or(header)
}
