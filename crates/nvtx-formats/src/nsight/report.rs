//! A `.nsys-rep`, which only Nsight Systems can read, and so is asked to export.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::Problem;

/// Calls `read` with a temporary export of `report`, whose path is absolute. `advice` says how to
/// make one by hand.
pub(crate) fn with_export(
    report: &Path,
    advice: &str,
    read: impl FnOnce(&Path) -> Result<(), Problem>,
) -> Result<(), Problem> {
    // It holds the program's environment, and only its owner can enter such a folder.
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = folder.prefix("nvtx-").tempdir()?;
    let export = std::path::absolute(folder.path().join("export.sqlite"))?;
    let mut nsys = Command::new("nsys");
    nsys.args(["export", "--type=sqlite", "--include-blobs=true", "--quiet=true", "--output"]);
    let cause = match nsys.args([&export, report]).stdin(Stdio::null()).output() {
        Ok(run) if run.status.success() && export.is_file() => return read(&export),
        Ok(run) => {
            let said = String::from_utf8_lossy(&[run.stderr, run.stdout].concat()).into_owned();
            format!(
                "`nsys` failed with \"{:.200}\"",
                said.lines().find(|line| !line.trim().is_empty()).unwrap_or("")
            )
        }
        Err(error) if error.kind() == ErrorKind::NotFound => "`nsys` is not on the PATH".to_owned(),
        Err(error) => format!("`nsys` did not start: {error}"),
    };
    Err(Problem::Invalid(format!(
        "a report that only Nsight Systems can read, and {cause}; {advice}"
    )))
}
